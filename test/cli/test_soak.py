import json
import os
import subprocess
import sys

import pytest
from live_graph import domain_environment

from capable_ros.nodes.soak import Soaked
from capable_ros.nodes.soak_verdict import verdict
from capable_ros.robot.settings import Config


def test_a_short_soak_passes(tmp_path, domain):
    command = [sys.executable, "-m", "capable_ros", "soak", "--minutes", "0.1"]
    done = subprocess.run(
        [*command, "--out", tmp_path / "soak"],
        env=os.environ | domain_environment(domain, tmp_path),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    found = json.loads((tmp_path / "soak" / "soak.json").read_text())
    assert found["stages killed and restarted"] == 6 and found["ticks"] > 50
    assert found["stages paused"] and found["locks and releases"] and found["resets in motion"]
    # A start that is accepted must run, also just after a restart.
    assert not [why for why in found["holds without a disturbance"] if "every stage is" in why]


@pytest.mark.parametrize(
    ("found", "left", "problem"),
    [
        (Soaked(oldest_action=0.9), (0, 0), "0.90 s old"),
        (Soaked(slowest_hold=0.7), (0, 0), "0.70 s after"),
        (Soaked(stale=1), (0, 0), "taken after a hold"),
        (Soaked(moved=1), (0, 0), "moved"),
        (Soaked(memory={"vla 7": [(0, 90), (200, 300), (900, 320)]}), (0, 0), "vla grew by 20"),
        (Soaked(), (1, 0), "processes"),
        (Soaked(), (0, 2), "shared-memory"),
    ],
)
def test_each_problem_is_named(found, left, problem):
    (named,) = verdict(found, Config.load(), *left)["problems"]
    assert problem in named
