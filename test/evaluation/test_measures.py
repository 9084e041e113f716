from types import SimpleNamespace

import numpy as np

from capable_ros.evaluation.episode import Episode, Tick
from capable_ros.evaluation.measures import measure, path_error_mm
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.types import Action, Estimate, JointCommand


def episode(fault, commanded=(), low=None, held=()):
    """20 ticks. joint3 is told to move on those in `commanded`; `low` has each joint's low ones."""
    ticks = []
    for tick in range(20):
        estimate = Estimate()
        estimate.capability[[joint for joint, span in (low or {}).items() if tick in span]] = 0
        reference = np.eye(7)[2] * 0.01 * (tick in commanded)
        command = JointCommand(reference, np.zeros(7), 0, "out of reach" * (tick in held))
        ticks.append(
            Tick(SimpleNamespace(tick=tick, q=np.zeros(7)), Action.idle(), estimate, command)
        )
    return Episode(False, ticks, ticks[-1].snapshot, parse_faults(fault), 0.0, False, 0)


def test_the_delay_counts_only_commanded_ticks_after_the_onset():
    row = measure(episode("lock:joint3@4", [0, 1, 5, 6, 9, 15], {2: range(10, 20)}), "capable")
    assert (row["detected"], row["detection_ticks"], row["false_alarms"]) == (True, 3, 0)


def test_a_miss_is_scored_only_if_the_joint_was_told_to_move():
    assert measure(episode("lock:joint3", range(20)), "capable")["detected"] is False
    assert "detected" not in measure(episode("lock:joint3"), "capable")
    assert "detected" not in measure(episode("lock:joint3", range(20)), "none")


def test_an_alarm_on_another_joint_or_before_the_onset_is_false():
    row = measure(
        episode("lock:joint3@10", range(20), {2: range(2, 6), 4: range(12, 16)}), "capable"
    )
    assert (row["false_alarms"], row["detected"]) == (2, False)


def test_held_is_how_the_episode_ended():
    rows = [measure(episode("healthy", held=span), "capable") for span in (range(5), range(17, 20))]
    assert [(row["held"], row["held_ticks"]) for row in rows] == [(False, 5), (True, 3)]


def test_path_error_is_the_median_over_the_common_steps():
    path = np.array([[0.001, 0, 0], [0, 0.002, 0], [0, 0, 0.5], [9, 9, 9]])
    assert path_error_mm(path, np.zeros((3, 3))) == 2
