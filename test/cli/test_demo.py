import json
import os
import subprocess
import sys

from live_graph import domain_environment
from PIL import Image


def test_the_locked_episode_fails_without_recovery_and_succeeds_with_it(tmp_path, domain):
    out = tmp_path / "demo"
    done = subprocess.run(
        [sys.executable, "-m", "capable_ros", "demo", "--out", out],
        env=os.environ | domain_environment(domain, tmp_path),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "joint3 locked, method none: failed" in done.stdout
    assert "joint3 locked, method capable: succeeded" in done.stdout
    runs = json.loads((out / "demo.json").read_text())["runs"]
    assert [run["success"] for run in runs] == [True, False, True]
    assert Image.open(out / "demo.png").width > 1000
