"""Runs the manual's commands, cut down to a few steps, and follows its links."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from bag_builder import commands, merged, states, write_bag
from live_graph import write_recording

from capable_ros.cli.main import main
from capable_ros.cli.remote import Remote
from capable_ros.robot.errors import UserError
from capable_ros.sim.tasks import SUITES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*/*.md"))]
# What needs a robot, a VLA server, a GPU or a cluster, and a synopsis.
ELSEWHERE = re.compile(r"\$P\b|\$CELL|\$SCHEDULER|driver:=|openpi:|published|\[--")
# Each of these has a test of its own that runs it.
OWN_TEST = {"soak": "test/cli/test_soak.py", "demo": "test/cli/test_demo.py"}
TASK = "libero_goal:7"
SMALL = {
    "eval": f"--tasks {TASK} --episodes 1 --workers 1",
    "screen": f"--tasks {TASK} --episodes 1 --workers 1 --config small.yaml",
    "clone": "--config small.yaml",
    "train": f"--set training.tasks=[{TASK}] training.steps=30 training.warm_up_steps=20 "
    "training.pretrain_updates=1 training.screening_episodes=0 sac.batch=4",
    "up": "--check",
}
SMALL_CONFIG = f"""
screen: {{min_healthy: 0, needs_usable_lock: false}}
clone: {{tasks: ["{TASK}"], rounds: 1, ticks: 16, updates: 10}}
"""


def documented(page):
    """The `capable` commands in a page's code blocks."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    found = [re.match(r"(?:\w+=\S+ )?(?:\.venv/bin/)?capable (.*)", line) for line in lines]
    return [match[1] for match in found if match and not ELSEWHERE.search(match[1])]


@pytest.mark.parametrize(
    "page", [*filter(documented, PAGES)], ids=lambda p: str(p.relative_to(ROOT))
)
def test_a_pages_commands_run_in_order(page, tmp_path, monkeypatch, capsys):
    def no_graph(_):
        raise UserError("would connect")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISPLAY", ":0")  # no window is opened
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(Remote, "connect", no_graph)
    monkeypatch.setitem(SUITES, "libero_goal", 2)  # steps in an episode
    Path("small.yaml").write_text(SMALL_CONFIG)
    write_bag(Path("my_bag"), merged(states(), commands()))
    write_recording(Path("FILE.npz"), np.zeros((2, 7)), "libero_goal", 7)
    for line in documented(page):
        words = shlex.split(line.replace(":FILE", ":FILE.npz"), comments=True)
        if words[0] in OWN_TEST:
            assert (ROOT / OWN_TEST[words[0]]).is_file()
            assert not words[1:], "its own test has to cover these flags"
            continue
        # A flag that is repeated would add to the first.
        line = re.sub(r"--(tasks|episodes) (?:(?!--)\S+ ?)+", "", shlex.join(words))
        status = main(shlex.split(line) + SMALL.get(words[0], "").split())
        said = capsys.readouterr().err
        assert status == 0 or "would connect" in said, f"capable {line}\n{said}"


@pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
