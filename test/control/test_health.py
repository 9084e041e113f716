import numpy as np
import pytest

from capable_ros.control.health import HealthMonitor, Impairment


def capability(down, up):
    return np.vstack([np.ones((4, 2)), [down, up], np.ones((2, 2))])


def test_an_impairment_needs_two_ticks_and_ends_only_when_clearly_healthy():
    monitor = HealthMonitor()
    for time, level in enumerate([1, 0.1, 1, 0.4, 0.3, 0.2, 0.7, 0.4, 0.9, 1]):
        monitor.step(time, capability(1, level))
    assert monitor.impairments == [Impairment(joint=4, start=4, end=8, capability=0.2)]


@pytest.mark.parametrize(
    ("down", "up", "words"),
    [
        (1, 1, "joint5 follows"),
        (0, 0.1, "joint5 does not move"),
        (0.1, 1, "joint5 is blocked in its negative direction"),
        (0.4, 0.4, "joint5 makes 40%"),
    ],
)
def test_each_state_has_its_own_words(down, up, words):
    monitor = HealthMonitor()
    for time in range(2):
        monitor.step(time, capability(down, up))
    assert monitor.describe(4, capability(down, up)).startswith(words)
