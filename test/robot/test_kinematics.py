import numpy as np
import pytest

from capable_ros.robot.arm import ARMS, Arm
from capable_ros.robot.kinematics import Kinematics, pose_difference

STEP = 1e-7


@pytest.mark.parametrize("name", ARMS)
def test_jacobians_agree_with_finite_differences(name):
    arm = Arm.load(name)
    kinematics = Kinematics(arm)
    for q in np.random.default_rng(0).uniform(arm.lower, arm.upper, (5, 7)):
        position, rotation, jacobian = kinematics.tool_state(q)
        points, jacobians = kinematics.points_and_jacobians(q)
        for joint, nudged in enumerate(q + STEP * np.eye(7)):
            twist = pose_difference(*kinematics.tool_state(nudged)[:2], position, rotation)
            assert twist / STEP == pytest.approx(jacobian[:, joint], abs=1e-5)
            moved = kinematics.points(nudged) - points
            assert moved / STEP == pytest.approx(jacobians[..., joint], abs=1e-5)


@pytest.mark.parametrize("name", ARMS)
def test_the_ready_pose_is_where_franka_puts_it(name):
    ready = np.pi * np.array([0, -0.25, 0, -0.75, 0, 0.5, 0.25])
    position, rotation, _ = Kinematics(Arm.load(name)).tool_state(ready)
    assert position == pytest.approx([0.3069, 0, 0.4869], abs=1e-4)
    assert rotation == pytest.approx(np.diag([1, -1, -1]), abs=1e-9)


def test_an_fr3_must_slow_down_towards_a_limit():
    arm = Arm.load("fr3")
    down, up = arm.velocity_bounds(arm.upper - 0.02)
    assert down == pytest.approx(-arm.velocity) and (up < 0.3 * arm.velocity).all()
