import numpy as np
import pytest

from capable_ros.control.safety.homing import way_home
from capable_ros.control.safety.limits import Limits
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.workspace import Workspace

ARM = Arm.load("fr3")
FREE = np.zeros(7, dtype=bool)
JOINT = np.eye(7)


def limits(lower=(-1, -1, 0), upper=(1, 1, 1.2)):
    return Limits(ARM, Workspace(lower=lower, upper=upper), 0.05)


def test_it_ends_at_home_in_small_steps_and_leaves_locked_joints_alone():
    q, locked = ARM.home + 0.3, JOINT[2] > 0
    path = way_home(limits(), q, ARM.home, locked, 0.02)
    np.testing.assert_allclose(path[-1], np.where(locked, q, ARM.home), atol=1e-12)
    assert (path[:, 2] == q[2]).all()
    assert 0.018 < np.abs(np.diff(path, axis=0, prepend=[q])).max() <= 0.02


def test_a_way_that_leaves_the_box_between_two_good_ends_is_refused():
    q, home = ARM.home + JOINT[0], ARM.home - JOINT[0]
    with pytest.raises(UserError, match=r"the way home would put the \w+ at x ="):
        way_home(limits(upper=(0.4, 1, 1.2)), q, home, FREE, 0.02)


def test_a_home_outside_the_box_or_the_joint_range_is_refused():
    with pytest.raises(UserError, match="home would put the tool at z"):
        way_home(limits(lower=(-1, -1, 0.3)), ARM.home - 0.3 * JOINT[1], ARM.home, FREE, 0.02)
    with pytest.raises(UserError, match="joint4 at 0 rad"):
        way_home(limits(), ARM.home, np.zeros(7), FREE, 0.02)


def test_an_arm_outside_the_box_is_brought_in():
    box, q = limits(upper=(1, 0.1, 1.2)), ARM.home + 0.6 * JOINT[0]
    assert box.outside(q)
    np.testing.assert_allclose(way_home(box, q, ARM.home, FREE, 0.02)[-1], ARM.home, atol=1e-12)
