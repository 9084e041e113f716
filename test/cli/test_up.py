import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from live_graph import PATIENCE, domain_environment, write_recording

from capable_ros.cli.main import main
from capable_ros.control.injector import RELEASE_SPEED
from capable_ros.nodes import topics
from capable_ros.nodes.client import GraphClient
from capable_ros.robot import messages
from capable_ros.robot.resources import resource

CAPABLE = (sys.executable, "-m", "capable_ros")
JOINT = 2  # joint3


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def shared_memory(pid):
    return set(re.findall(r"/dev/shm/\S+", Path(f"/proc/{pid}/maps").read_text()))


@pytest.fixture
def up(tmp_path, domain):
    """`capable up` in real time, with a policy that sways from side to side for an hour."""
    actions = np.zeros((72_000, 7))
    actions[:, 1] = 0.3 * np.cos(np.arange(len(actions)) * np.pi / 16)
    policy = write_recording(tmp_path / "a: 'b' #1.npz", actions)
    (tmp_path / "busy.yaml").write_text("safety: {timeout: 5}")
    words = [f"policy:={policy}", f"config:={tmp_path / 'busy.yaml'}", "length:=72000"]
    environment = os.environ | domain_environment(domain, tmp_path)
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(
            [*CAPABLE, "up", "namespace:=/cell", *words],
            env=environment,
            stderr=log,
            start_new_session=True,
        )

    def check():
        assert process.poll() is None, (tmp_path / "log").read_text()

    def command(*words):
        done = subprocess.run(
            [*CAPABLE, *words, "--namespace", "cell", "--timeout", str(PATIENCE)],
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    try:
        with GraphClient("cell", domain=domain, timeout=PATIENCE, check=check) as client:
            client.wait_until_ready()
            yield process, client, command
    finally:
        process.terminate()
        process.wait()


def test_lock_unlock_and_ctrl_c_in_real_time(up, tmp_path):
    process, client, command = up
    logs = [client.record(t) for t in (topics.SNAPSHOT, topics.JOINT_COMMAND)]
    references, faults = client.record(topics.JOINT_REFERENCE), client.record(topics.FAULTS)

    def change(word, count):
        """The first tick on which the command acts."""
        assert "panda_joint3" in command(word, "joint3")
        client.wait(lambda: len(faults[-1].faults) == count, "the injector's list")
        tick = faults[-1].tick
        client.wait(lambda: min(map(len, (*logs, references))) > tick + 40, "forty ticks")
        return tick

    assert "has started" in command("start")
    client.wait(lambda: len(references) > 8 and faults, "motion")
    locked, released = change("lock", 1), change("unlock", 0)
    measured = np.array([messages.read_snapshot(m).q[JOINT] for m in logs[0]])
    commanded, reference = (
        np.array([messages.read_command(m).position[JOINT] for m in log[: released + 40]])
        for log in (logs[1], references)
    )
    assert np.ptp(reference[locked - 1 : released]) == 0
    assert np.ptp(measured[locked + 3 : released]) < 0.003
    assert np.ptp(commanded[locked:released]) > 0.003
    extra = np.abs(np.diff(reference)) - np.abs(np.diff(commanded))
    assert extra[released - 1 :].max() <= RELEASE_SPEED / 20 + 1e-12
    assert reference[-1] == commanded[-1]
    assert np.ptp(measured[released:]) > 0.01
    stamps = [messages.nanoseconds(m.header.stamp) * 1e-9 for m in logs[0]]
    assert np.diff(stamps).mean() > 0.049  # ticks may be late on a busy machine, but never early

    nodes = children(process.pid)
    segments = set().union(*map(shared_memory, nodes)) - shared_memory(os.getpid())
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(PATIENCE) == 0  # which it is only if every node's status is
    log = (tmp_path / "log").read_text()
    assert "the driver is shutting down" in log and "Traceback" not in log
    assert len(nodes) == 7 and not any(Path(f"/proc/{pid}").exists() for pid in nodes)
    assert not [path for path in segments if Path(path).exists()]


@pytest.fixture
def refusal(monkeypatch, capsys):
    monkeypatch.setattr("capable_ros.nodes.processes.Processes.start", lambda *_: pytest.fail())
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def run(*words):
        assert main(words) == 2
        error = capsys.readouterr().err
        assert len(error.splitlines()) <= 2
        return error

    return run


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("metod:=none", "Did you mean 'method'"),
        ("method:=capabel", "Did you mean 'capable'"),
        ("method=none", "is not name:=value"),
        ("task:=libero_object:12", "no task '12'"),
        ("task:=libero_object", "names 10 tasks"),
        ("fault:=lock:j2", "The paper's j2"),
        ("policy:=scriptd", "no policy 'scriptd'"),
        ("policy:=recorded:absent.npz", "cannot read absent.npz"),
        ("policy:=recorded", "Name it as recorded:FILE"),
        ("config:=absent.yaml", "cannot read absent.yaml"),
        ("checkpoint:=absent", "absent"),
        ("dry_run:=yes", "must be true or false"),
        ("seed:=-1", "whole number from 0"),
        ("namespace:=my cell", "is no ROS namespace"),
        ("discovery:=everywhere", "localhost, subnet"),
        ("viewer:=true", "needs a display"),
    ],
)
def test_bad_arguments_start_nothing(refusal, word, cause):
    os.environ.pop("DISPLAY", None)
    os.environ.pop("WAYLAND_DISPLAY", None)
    assert cause in refusal("up", word)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("controller: {yeild_rate: 0.5}", "Did you mean 'yield_rate'"),
        ("controller: {yield_rate: 7}", "controller.yield_rate"),
    ],
)
def test_a_bad_parameter_starts_nothing(refusal, tmp_path, text, cause):
    (tmp_path / "cell.yaml").write_text(text)
    assert cause in refusal("up", f"config:={tmp_path / 'cell.yaml'}")


def test_a_checkpoint_is_not_silently_ignored(refusal):
    assert "'none' takes no checkpoint" in refusal("up", "method:=none", "checkpoint:=weights")


def test_a_path_may_begin_with_a_tilde(refusal, tmp_path):
    os.environ["HOME"] = str(tmp_path)
    (tmp_path / "cell.yaml").write_text("controler: {}")
    assert "Did you mean 'controller'" in refusal("up", "config:=~/cell.yaml")


def test_a_damaged_checkpoint_starts_nothing(refusal, tmp_path):
    folder = shutil.copytree(resource("models", "capable"), tmp_path / "weights")
    (graph,) = folder.glob("encoder-*.onnx")
    graph.write_bytes(graph.read_bytes()[:-100])
    assert graph.name in refusal("up", f"checkpoint:={folder}")


@pytest.mark.parametrize("words", [["up"], ["demo"], ["lock", "joint3"], ["start"], ["stop"]])
def test_without_ros_a_command_says_how_to_get_it(refusal, monkeypatch, words):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    assert "`make setup`" in refusal(*words)


def test_an_ambiguous_joint_needs_no_graph_to_be_refused(refusal):
    assert "Franka's J2 is 'joint2'" in refusal("lock", "j2")


def test_lock_names_the_silent_service_and_imports_nothing_heavy(tmp_path, domain):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *CAPABLE[1:], "lock", "joint3", "--timeout", "0.2"],
        env=os.environ | domain_environment(domain, tmp_path),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "waited 0.2 s for /lock_joint" in done.stderr
    assert not re.search(r"\| +(torch|mujoco|libero|pinocchio|onnxruntime)\b", done.stderr)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["lock", "joint3", "--timeout", "x"], "error: --timeout must be a number (got 'x')."),
        (["eval", "--out", "o", "--episodes", "x"], "--episodes must be a whole number (got 'x')."),
        (["eval", "--out", "o", "--metod", "none"], "error: Unrecognized options: --metod"),
        (["eval", "--out", "o", "--policy", "recorded:~no.one/a.npz"], "~no.one/a.npz"),
        (["up", f"checkpoint:={__file__}"], "name its folder, not a file"),
        (["pretrain", "--out", "o", "--seed", str(2**70)], "--seed must be from 0"),
    ],
)
def test_a_bad_flag_is_named_briefly(refusal, words, cause):
    assert cause in refusal(*words)
