"""What `capable trial` does when things change under it. test_fci_node.py has the protocol."""

import os
import signal
from unittest import mock

import pytest
from cell import Cell, sideways
from live_graph import PATIENCE, live_graph, write_recording

from capable_ros.cli.main import main
from capable_ros.evaluation.episode_log import read_episodes
from capable_ros.evaluation.folder import output_folder, read_identity
from capable_ros.nodes import topics
from capable_ros.robot.errors import UserError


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


def test_a_folder_that_is_refused_leaves_the_graph_alone(arm, tmp_path, capsys):
    words = "trial --task t --fault healthy --timeout 60 --out"

    def refusal():
        with mock.patch.dict(os.environ, ROS_DOMAIN_ID=str(arm.graph.domain)):
            assert main([*words.split(), str(tmp_path)]) == 2
        return capsys.readouterr().err

    arm.client.wait_until_ready()
    episode = arm.client.status.episode
    with output_folder(tmp_path, "trials", {"policy of t": "another"}):
        assert "another run" in refusal()
    assert "policy of t was 'another'" in refusal()
    assert read_identity(tmp_path, "trials") == {"policy of t": "another"}
    arm.client.wait_until_ready()
    assert arm.client.status.episode == episode


def test_the_hand_opens_when_asked_and_a_lost_length_is_set_again(arm, trial, tmp_path):
    client, states = arm.client, arm.client.record(topics.JOINT_STATES)

    def opened():
        client.wait(lambda: sum(states[-1].position[7:]) > 0.075, "the hand to open")

    def closed():
        states.clear()
        client.wait(lambda: states and sum(states[-1].position[7:]) < 0.06, "closed fingers")

    _, rows = trial(
        ("o opens it", "o", closed),
        ("MOVES THE ARM", "", opened, lambda: client.set_argument("length", 0)),
        ("STARTS THE ARM", ""),
        ("s: success", "s"),
    )
    assert rows[0]["steps"] == 5
    identity = read_identity(tmp_path, "trials")
    assert (identity["driver"], identity["checkpoint"]) == ("sim", "")
    assert identity["instruction of t"]


@pytest.mark.parametrize("cause", [signal.SIGHUP, signal.SIGTERM, signal.SIGTSTP, "reset"])
def test_homing_that_is_cut_short_stops_and_is_no_arrival(arm, monkeypatch, cause):
    client, call = arm.client, arm.client.call

    def call_and_interrupt(service, **fields):
        message = call(service, **fields)
        if service is topics.HOME:
            call(topics.RESET, start_state=-1) if cause == "reset" else signal.raise_signal(cause)
        return message

    client.wait_until_ready()
    monkeypatch.setattr(client, "call", call_and_interrupt)
    with pytest.raises(UserError if cause == "reset" else KeyboardInterrupt):
        client.home()
    client.wait(lambda: client.status.state == client.status.STOPPED, "the arm to stop")
