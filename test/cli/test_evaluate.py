"""`capable eval`, `report` and `screen`, on real scenes."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import psutil
import pytest
from live_graph import PATIENCE, write_recording

from capable_ros.cli.main import main
from capable_ros.control.methods import Method
from capable_ros.evaluation.episode_log import EpisodeLog
from capable_ros.evaluation.folder import output_folder
from capable_ros.evaluation.pool import Pool
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.robot.settings import Config

RUN = [
    *("eval", "--policy", "wandering_policy:Wandering", "--tasks", "libero_spatial:0,1"),
    *("--method", "none", "oracle", "--fault", "healthy", "--fault", "lock:panda_joint3@2-9"),
    *("--episodes", "3", "--seed", "5", "--workers", "1"),
]
SHORT = ["eval", "--method", "none", "--fault", "healthy", "--episodes", "1", "--workers", "1"]


def capable(*arguments):
    return main([str(argument) for argument in arguments])


def rows(folder):
    with (folder / "episodes.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("eval")
    assert capable(*RUN, "--out", out) == 0
    return out


@pytest.fixture
def importable(monkeypatch):
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))


def assert_same_episodes(folder, finished):
    assert (folder / "episodes.csv").read_bytes() == (finished / "episodes.csv").read_bytes()
    # The traces hold every joint angle, so they would show the last bit of a difference.
    for path in (finished / "traces").iterdir():
        with np.load(path) as one, np.load(folder / "traces" / path.name) as other:
            assert np.array_equal(one["q"], other["q"])


def test_methods_meet_the_same_episodes(finished):
    found = rows(finished)
    assert len(found) == 24 and {row["fault"] for row in found} == {
        "healthy",
        "lock:panda_joint3@2-9",
    }
    none, oracle = (
        [(r["task"], r["episode"], r["onset"], r["clipped"]) for r in found if r["method"] == name]
        for name in ("none", "oracle")
    )
    assert (
        none == oracle and len({row[2] for row in none}) > 2 and len({row[3] for row in none}) > 1
    )
    assert json.loads((finished / "summary.json").read_text())["episodes"] == 24


def test_two_workers_that_are_killed_and_resumed_give_the_same_file(finished, tmp_path, importable):
    command = [sys.executable, "-m", "capable_ros", *RUN, "--workers", "2", "--out", tmp_path]
    with subprocess.Popen(command) as process:
        wait_for(lambda: (tmp_path / "episodes.csv").exists() and len(rows(tmp_path)) >= 10)
        workers = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGKILL)
    assert len(workers) >= 2

    def ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(ended, workers)))
    assert capable("report", tmp_path) == 0
    assert capable(*RUN, "--out", tmp_path) == 0
    assert_same_episodes(tmp_path, finished)


def test_a_dask_cluster_gives_the_same_file(finished, tmp_path, importable):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        assert capable(*RUN, "--scheduler", cluster.scheduler_address, "--out", tmp_path) == 0
    assert_same_episodes(tmp_path, finished)


def test_a_run_grows_without_repeating_an_episode(finished, tmp_path, capsys):
    out = shutil.copytree(finished, tmp_path / "out")
    assert capable(*RUN, "--method", "classical", "--episodes", "1", "--out", out) == 0
    assert "4 episodes to run, 24 already done" in capsys.readouterr().err
    assert [row for row in rows(out) if row["method"] != "classical"] == rows(finished)

    tuned = tmp_path / "tuned.yaml"
    tuned.write_text("controller: {hold_after: 7}")
    first = [*RUN, "--episodes", "1", "--reuse", out]
    assert capable(*first, "--out", tmp_path / "same") == 0
    assert "0 episodes to run, 8 already done" in capsys.readouterr().err
    assert capable(*first, "--config", tuned, "--out", tmp_path / "tuned") == 0
    assert "8 episodes to run\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (["--seed", "6"], "seed was 5"),
        (["--policy", "scripted"], "policy was"),
        (["--starts", "training"], "starts was"),
        (["--preset", "fast_physics"], "sim.timestep was 0.002"),
    ],
)
def test_another_configuration_is_refused_and_changes_nothing(finished, capsys, change, cause):
    before = contents(finished)
    assert capable(*RUN, *change, "--out", finished) == 2
    assert cause in capsys.readouterr().err and contents(finished) == before


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (["--fault", "lock:j2"], "paper's j2"),
        (["--method", "capabel"], "Did you mean 'capable'"),
        (["--tasks", "libero_goal:10"], "0..9"),
        (["--episodes", "0"], "eval.episodes"),
        (["--episodes", "1000000000"], "10000"),
        (["--tasks"], "at least one value"),
        (["--workers", "0"], "--workers"),
        (["--preset", "lock"], "Did you mean 'locks'"),
        (["--controller", "osc", "--method", "oracle"], "commands joints"),
        (["--policy", "recorded:absent.npz"], "cannot read"),
        (["--policy", "vla"], "no policy"),
        (["--checkpoint", "absent"], "not a checkpoint"),
        (["--show", "libero_goal:0/7"], "cannot show"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, capsys, mistake, cause):
    assert capable(*SHORT, *mistake, "--out", tmp_path / "out") == 2
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") <= 2 and not (tmp_path / "out").exists()


def test_a_users_text_stays_text_in_the_report(tmp_path):
    out, config = tmp_path / "<img src=x>", tmp_path / "groups.yaml"
    config.write_text('eval: {groups: {"<script>a|b": [healthy]}}')
    policy = write_recording(tmp_path / "r.npz", np.zeros((2, 7)))
    assert capable(*SHORT, "--policy", policy, "--config", config, "--out", out) == 0
    page = (out / "report.html").read_text()
    assert "&lt;img src=x&gt;" in page and "&lt;script&gt;" in page and "<script" not in page
    assert page.count('src="') == page.count('src="data:') == 1 and "href=" not in page
    assert r"| \<script\>a\|b |" in (out / "tables.md").read_text()


def test_a_video_shows_the_methods_side_by_side(tmp_path):
    policy = write_recording(tmp_path / "r.npz", [[0, 1, 0, 0, 0, 0, -1]])
    arguments = ["--policy", policy, "--method", "none", "oracle", "--fault", "lock:joint1"]
    assert capable("eval", *arguments, "--workers", 1, "--video", "--out", tmp_path / "out") == 0
    (video,) = (tmp_path / "out" / "videos").iterdir()
    header, *frames = imageio_ffmpeg.read_frames(video)
    width, height = header["size"]
    last = np.frombuffer(frames[-1], np.uint8).reshape(height, width, 3)[-256:].astype(int)
    assert (width, len(frames)) == (512, 4) and (
        abs(last[:, :256] - last[:, 256:]) > 60
    ).mean() > 0.005


def test_screening_writes_a_pool_that_eval_reads(tmp_path):
    rule, out = tmp_path / "rule.yaml", tmp_path / "screen"
    rule.write_text("screen: {locks: [joint2], needs_usable_lock: false}")
    arguments = ["--tasks", "libero_spatial:0", "--episodes", 1, "--workers", 1, "--config", rule]
    assert capable("screen", *arguments, "--out", out) == 0
    (task,) = Config.load(out / "pool.yaml").get(Pool).tasks.values()
    assert (task.healthy, task.locks) == (1, {"joint2": 0})
    assert {row["episode"] for row in rows(out)} == {"1000000"}
    marks = json.loads((out / "summary.json").read_text())["reachable"]
    assert marks == {"lock:joint2": {"libero_spatial:0": False}}
    assert capable(*SHORT, "--config", out / "pool.yaml", "--out", tmp_path / "eval") == 0
    assert [(row["task"], row["episode"]) for row in rows(tmp_path / "eval")] == [
        ("libero_spatial:0", "0")
    ]


def test_liberos_own_controller_follows_a_real_recording(shared, tmp_path):
    policy = f"recorded:{shared / 'vla_rollouts' / 'vla_jepa.npz'}"
    arguments = ["--policy", policy, "--tasks", "libero_spatial:0", "--controller", "osc"]
    assert capable(*SHORT, *arguments, "--out", tmp_path) == 0
    (row,) = rows(tmp_path)
    assert row["success"] == row["upstream_success"] == "1" and float(row["path_error_mm"]) < 1.5


def test_hardware_trials_are_reported_without_the_simulator(tmp_path):
    with output_folder(tmp_path, "trials", {}):
        log = EpisodeLog(tmp_path)
        for method, success in (("none", 0), ("capable", 1)):
            trial = {"task": "open the <drawer>", "episode": 0, "fault": "softlock:joint1"}
            log.append(trial | {"method": method, "success": success, "steps": 90})
    code = "import sys; sys.modules['mujoco'] = None; import capable_ros.__main__"
    subprocess.run([sys.executable, "-c", code, "report", tmp_path], check=True)
    assert "open the &lt;drawer&gt;" in (tmp_path / "report.html").read_text()
    refused = subprocess.run(
        [sys.executable, "-c", code, *SHORT, "--out", tmp_path], capture_output=True, text=True
    )
    assert refused.returncode == 2 and "capable_ros[sim]" in refused.stderr


def test_own_checkpoints_count_as_seeds_and_a_retrained_one_is_refused(tmp_path, capsys):
    shipped = Method("capable", Config.load()).weights().part("encoder")

    def save(name, mark):
        encoder = replace(shipped, weights=shipped.weights + mark)
        Checkpoint(tmp_path / name, "capable", {"encoder": encoder}).save()
        return tmp_path / name

    policy, out = write_recording(tmp_path / "r.npz", np.zeros((2, 7))), tmp_path / "out"
    command = ["eval", "--policy", policy, "--method", "capable", "--fault", "healthy"]
    command += ["--workers", 1, "--out", out]
    assert capable(*command, "--checkpoint", save("a", b"1"), save("b", b"2")) == 0
    (result,) = json.loads((out / "summary.json").read_text())["results"]
    assert result["checkpoints"]["success"].keys() == {row["checkpoint"] for row in rows(out)}
    assert (result["episodes"], result["success"]["starts"]) == (2, 1)
    for other in (["--checkpoint", save("a", b"3")], []):
        assert capable(*command, *other) == 2
        assert "checkpoint" in capsys.readouterr().err.splitlines()[-2]
