import numpy as np
import pytest

from capable_ros.control.safety.states import StateMonitor
from capable_ros.robot.arm import Arm

ARM = Arm.load()
STILL = np.zeros(7)


def first_problem(measured, reference=lambda t: ARM.home, seconds=1.0):
    """When, and what. `measured` gives None while nothing arrives."""
    monitor = StateMonitor(ARM, "/joint_states", 0.15)
    for time in np.arange(0, seconds, 0.01):
        if (q := measured(time)) is not None:
            monitor.observe(time, time, q, STILL)
        monitor.command(time, reference(time - 0.01), reference(time))
        if problem := monitor.problem(time):
            return time, problem
    return None


def moving(time):
    return ARM.home + 0.5 * time


def test_an_arm_at_rest_at_full_speed_or_with_six_joints_stuck_is_believed():
    assert first_problem(lambda t: ARM.home) is None
    assert first_problem(lambda t: ARM.home + ARM.velocity * t, moving) is None
    assert first_problem(lambda t: ARM.home + np.eye(7)[0] * t, moving) is None


@pytest.mark.parametrize(
    ("after", "delay", "words"),
    [
        (lambda t: None, 0.15, "is stale"),
        (lambda t: moving(0.5), 0.16, "is frozen"),
        (lambda t: moving(t) * [1, 1, np.nan, 1, 1, 1, 1], 0, "NaN or infinity for joint3"),
        (lambda t: moving(t) + 0.3 * np.eye(7)[4], 0, "joint5, as if two publishers"),
    ],
)
def test_bad_states_are_named_in_time(after, delay, words):
    time, problem = first_problem(lambda t: moving(t) if t < 0.495 else after(t), moving)
    assert time == pytest.approx(0.5 + delay, abs=0.015)
    assert problem.startswith("/joint_states ") and words in problem


def test_a_slow_reference_still_exposes_frozen_states():
    _, problem = first_problem(lambda t: ARM.home, lambda t: ARM.home + 0.005 * t)
    assert "frozen" in problem


def test_a_real_arms_states_are_believed(shared):
    runs = np.load(shared / "real_arm" / "sine_runs.npz")
    for commanded, q, dq in zip(runs["commanded"], runs["position"], runs["velocity"], strict=True):
        monitor = StateMonitor(ARM, "/joint_states", 0.15)
        for step in range(1, len(q)):
            assert monitor.observe(step / 50, step / 50, q[step], dq[step])
            monitor.command(step / 50, commanded[step - 1], commanded[step])
            assert monitor.problem(step / 50) == ""
