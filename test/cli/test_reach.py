import re
import subprocess
import sys

import numpy as np
import pytest
from live_graph import PATIENCE, live_graph, write_recording
from PIL import Image

from capable_ros.cli.main import main


@pytest.fixture
def small_box(tmp_path):
    """A small workspace keeps the search short."""
    path = tmp_path / "cell.yaml"
    path.write_text("workspace: {lower: [-0.3, -0.2, 0.1], upper: [0.8, 0.2, 0.7]}")
    return str(path)


def shares(text):
    return [int(share) for share in re.findall(r"(\d+)% of", text)]


def test_a_locked_elbow_costs_most_of_the_reach_and_damping_none(
    tmp_path, monkeypatch, capsys, small_box
):
    monkeypatch.chdir(tmp_path)
    assert main(["reach", "--fault", "lock:joint4", "--config", small_box]) == 0
    assert 0 < shares(capsys.readouterr().out)[0] < 50
    assert main(["reach", "--fault", "damping:joint4=50", "--config", small_box]) == 0
    assert shares(capsys.readouterr().out) == [100] * 3
    first, second = (np.array(Image.open(name)) for name in ("reach.png", "reach-2.png"))
    assert (first != second).any()


def test_the_live_pose_is_the_graphs(tmp_path, small_box):
    policy = write_recording(tmp_path / "r.npz", np.tile([1, 0, 0, 0, 0, 0, -1], (12, 1)))
    command = [sys.executable, "-m", "capable_ros", "reach", "--fault", "lock:joint4", "--live"]
    command += ["--timeout", str(PATIENCE), "--out", tmp_path / "live.png", "--config", small_box]
    with live_graph(tmp_path, policy=policy, method="none") as graph:
        graph.client.start()
        graph.client.wait_until_ended()
        subprocess.run(command, env=graph.environment, check=True)
    # The tool has moved forward from x = 0.45, and so has the blue ring that a locked elbow leaves.
    assert (
        main(
            [
                "reach",
                "--fault",
                "lock:joint4",
                "--config",
                small_box,
                "--out",
                str(tmp_path / "home.png"),
            ]
        )
        == 0
    )

    def ring(name):
        left = np.array(Image.open(tmp_path / name).convert("RGB"))[:480, :480]
        return np.nonzero((left == (0, 114, 178)).all(axis=2))[1].max()

    assert ring("live.png") > ring("home.png") + 15


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (["--pose", "0", "-0.2", "0"], "7 angles"),
        (["--pose", "0", "-10", "0", "-140", "0", "130", "45"], "joint2 is -10"),
        (["--pose", "0", "1.7", "0", "-1.5", "0", "2", "0"], "workspace box"),
        (["--out", "reach.txt"], ".png"),
    ],
)
def test_a_mistake_is_named(tmp_path, monkeypatch, capsys, mistake, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["reach", "--fault", "lock:joint3", *mistake]) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())
