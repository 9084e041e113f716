import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from bag_builder import NAMES, commands, merged, states, write_bag

from capable_ros.cli.main import main

WITHOUT_ROS = """
import sys
from capable_ros.cli.main import main
assert main() == 0
assert not {"rclpy", "capable_msgs", "torch", "mujoco"} & sys.modules.keys()
"""


@pytest.fixture
def bag(tmp_path):
    return write_bag(tmp_path / "bag", merged(states(), commands()))


def test_bags_and_encoders_are_compared_in_one_report_without_ros(tmp_path, bag):
    names = [name.replace("panda_", "<b>") for name in NAMES]
    other = write_bag(tmp_path / "[red]<i>", merged(states(stuck=(4, 2), names=names), commands()))
    out = tmp_path / "out"
    words = ["bag", "eval", bag, other, "--method", "classical", "capable", "--out", out]
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_ROS, *words], text=True)
    assert "panda_joint3: capability 0.0" in printed

    summary = json.loads((out / "summary.json").read_text())
    assert [(event["bag"], event["encoder"], event["joint"]) for event in summary["events"]] == [
        (str(path), encoder, joint)
        for path, joint in ((bag, "panda_joint3"), (other, "<b>joint5"))
        for encoder in ("classical", "capable")
    ]
    with (out / "capability.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 400
    assert (rows[99]["time"], rows[99]["run"], rows[399]["run"]) == ("4.95", "0", "3")
    assert [float(rows[99][f"joint{n}"]) < 0.5 for n in range(1, 8)] == [0, 0, 1, 0, 0, 0, 0]
    assert np.load(out / "latents.npz")["latent_3"].shape == (100, 64)
    page = (out / "report.html").read_text()
    assert page.count("<img") == 6  # `classical` has no latent
    assert "&lt;b&gt;joint5" in page
    assert "<b>" not in page
    assert "<i>" not in page


def test_a_refusal_is_short_and_leaves_every_folder_as_it_was(tmp_path, bag, capsys):
    def refused(*words):
        assert main(["bag", *map(str, words)]) == 2
        error = capsys.readouterr().err
        assert error.count("\n") <= 2
        return error

    out, before = tmp_path / "out", sorted(tmp_path.rglob("*"))
    assert "holds other files" in refused("eval", bag, "--out", bag)
    assert "no such file" in refused("eval", bag, tmp_path / "absent", "--out", out)
    assert "/joint_commands" in refused("eval", bag, "--command-topic", "/x", "--out", out)
    assert "classical" in refused("eval", bag, "--method", "oracle", "--out", out)
    assert "not a checkpoint" in refused("eval", bag, "--checkpoint", bag, "--out", out)
    assert "--out" in refused("eval", bag)
    assert "record, play, eval" in refused("info", bag)
    assert "overwrites nothing" in refused("record", "--out", bag)
    assert "rate must be" in refused("play", bag, "--rate", "0")
    assert sorted(tmp_path.rglob("*")) == before
