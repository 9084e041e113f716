"""Requests that expire, on a clock that the test moves."""

import math
from types import SimpleNamespace
from unittest import mock

import pytest

from capable_msgs.msg import DriverStatus
from capable_ros.nodes import driver as module
from capable_ros.nodes.driver import START_TIMEOUT, DriverNode
from capable_ros.robot.errors import UserError


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
def driver():
    node = DriverNode.__new__(DriverNode)
    node.status, node.lockstep, node.obstacle = DriverStatus(), False, lambda: ""
    node._awake_at, node._resumed_at = 0.0, -math.inf
    for name in ("engage", "hold", "announce", "guard", "state"):
        setattr(node, name, mock.Mock())
    node.guard.limits.outside.return_value = ""
    return node


@pytest.mark.parametrize("timer_first", [False, True])
def test_a_start_that_may_have_waited_through_a_pause_is_refused(clock, driver, timer_first):
    clock.now += START_TIMEOUT + 1
    if timer_first:
        driver.held_up()
        clock.now += 0.1
    with pytest.raises(UserError, match="held up"):
        driver.start()
    assert not driver.engage.called
    clock.now += 1.1
    driver.start()
    assert driver.announce.called


def test_a_start_is_refused_if_taking_control_was_slow(clock, driver):
    driver.engage.side_effect = lambda: setattr(clock, "now", START_TIMEOUT + 1)
    with pytest.raises(UserError, match="took over"):
        driver.start()
    assert driver.hold.called and not driver.announce.called
