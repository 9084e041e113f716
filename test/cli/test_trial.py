"""What `capable trial` does when things change under it. test_fci_node.py has the protocol."""

import os
import signal
from unittest import mock

import pytest
from cell import Cell, sideways
from live_graph import PATIENCE, live_graph, write_recording

from capable_ros.cli.main import main
from capable_ros.evaluation.episode_log import read_episodes


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    policy = write_recording(folder / "actions.npz", sideways(0.1))
    with live_graph(folder, policy=policy, method="none", lockstep=True) as graph:
        yield Cell(graph)


@pytest.fixture
def trial(arm, tmp_path, monkeypatch):
    """Each of `steps` is a part of the expected question, the answer, and what happens first."""

    def run(*steps):
        left = list(steps)

        def operator(question):
            expected, answer, *events = left.pop(0)
            assert expected in question
            for event in events:
                event()
            return answer

        monkeypatch.setattr("builtins.input", operator)
        words = "trial --task t --fault softlock:joint3 --method none --episodes 1 --length 5"
        with mock.patch.dict(os.environ, ROS_DOMAIN_ID=str(arm.graph.domain)):
            status = main([*words.split(), "--out", str(tmp_path), "--timeout", str(PATIENCE)])
        assert not left
        return status, read_episodes(tmp_path / "episodes.csv")[1]

    return run


def test_enter_moves_the_arm_at_once_or_not_at_all(arm, trial, capsys, monkeypatch):
    def pause():
        arm.client.wait_until_ready()
        arm.signal("vla", signal.SIGSTOP)
        arm.client.wait(lambda: not arm.client.status.ready, "the driver to notice")

    def show(*words, **options):
        if str(words[0]).startswith("error: not ready"):
            arm.revive("vla", signal.SIGSTOP)
        print(*words, **options)

    monkeypatch.setattr("capable_ros.cli.trial.print", show, raising=False)
    home = ("MOVES THE ARM", "")
    status, rows = trial(
        (*home, pause),
        ("tries again", ""),
        home,
        ("STARTS THE ARM", "", pause),
        home,
        ("STARTS THE ARM", ""),
        ("s: success", "s"),
    )
    assert capsys.readouterr().err.count("not ready: waiting for vla") == 2
    assert (status, [(row["verdict"], row["steps"]) for row in rows]) == (0, [("success", 5)])


def test_a_trial_whose_fault_was_changed_is_neither_run_nor_recorded(arm, trial, capsys):
    changed = ("STARTS THE ARM", "", lambda: arm.client.reset(fault="healthy"))
    assert trial(("MOVES THE ARM", ""), changed) == (2, [])
    assert "was reset or restarted" in capsys.readouterr().err
