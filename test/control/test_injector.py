import numpy as np
import pytest

from capable_ros.control.injector import RELEASE_SPEED, LockInjector
from capable_ros.robot.types import JointCommand

PERIOD = 0.05


def ramp(tick):
    return JointCommand(np.full(7, 0.001 * tick), np.full(7, 0.001 / PERIOD), 1.0)


def test_a_lock_holds_one_joint_and_its_release_is_no_jump():
    injector, references = LockInjector(PERIOD), []
    for tick in range(60):
        injector.set_locked(2, 5 <= tick < 25)
        references.append(injector.step(ramp(tick)).position)
    references = np.array(references)
    assert (references[4:25, 2] == 0.004).all()
    assert (references[:, 3] == 0.001 * np.arange(60)).all()
    assert np.diff(references[:, 2]).max() <= 0.001 + RELEASE_SPEED * PERIOD + 1e-12
    assert references[-1, 2] == ramp(59).position[2]


def test_a_lock_outlasts_a_reset_at_the_new_angle():
    injector = LockInjector(PERIOD)
    injector.set_locked(0, True)
    injector.step(ramp(1))
    injector.reset()
    held = [injector.step(ramp(tick)).position[0] for tick in (101, 102, 103)]
    assert held == pytest.approx([0.1] * 3)
