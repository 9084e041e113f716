import numpy as np
import pinocchio as pin
import pytest
from franka_sim_fixture import PYTHON

from capable_ros.drivers.follower import Follower
from capable_ros.drivers.trajectory import next_trajectory
from capable_ros.robot.arm import Arm

ARM = Arm.load("fr3")
CYCLE = 0.001


def follow(follower, references):
    motion = []
    for reference in references:
        follower.move(reference, 0.05)
        motion += [follower.step(CYCLE) for _ in range(50)]
    return np.array(motion)


def ramp(speed, ticks):
    return ARM.home + speed * 0.05 * np.arange(1, ticks + 1)[:, None]


def test_steady_references_give_steady_motion():
    motion = follow(Follower(ARM, 0.73, ARM.home), ramp(0.3, 30))[1000:]
    np.testing.assert_allclose(np.diff(motion, axis=0) / CYCLE, 0.3, rtol=0.08)
    assert (ramp(0.3, 30)[-1] - motion[-1] < 0.3 * 0.06).all()


def test_a_joint_locked_at_speed_lands_on_its_reference_without_passing_it():
    references = ramp(1.5, 20)
    references[8:, 2] = references[7, 2]
    locked = follow(Follower(ARM, 0.73, ARM.home), references)[:, 2]
    assert locked.max() <= references[7, 2] + 1e-9
    np.testing.assert_allclose(locked[-200:], references[7, 2], atol=1e-9)


def test_a_stop_brakes_short_of_the_reference_and_stays():
    follower = Follower(ARM, 0.73, ARM.home)
    before = follow(follower, ramp(1.0, 10))[-1]
    follower.move(before + 0.5, 0.2)
    follower.stop()
    motion = np.array([follower.step(CYCLE) for _ in range(400)])
    assert (motion[-1] - before < 0.11).all()
    assert np.ptp(motion[250:], axis=0).max() < 1e-9 and follower.time_to_rest == 0


@pytest.mark.parametrize("load", [0.73, 3.7])
def test_the_torque_that_the_motion_needs_changes_slower_than_the_limit(load):
    (urdf,) = PYTHON.parents[1].glob("lib/*/site-packages/franka_sim/models/fr3.urdf")
    model = pin.buildModelFromUrdf(str(urdf))
    model.inertias[7] += pin.Inertia(load, np.array([0, 0, 0.2]), 0.003 * load * np.eye(3))
    data, random = model.createData(), np.random.default_rng(0)
    stretched = np.array([0, 1.3, 0, -0.5, 0, 2.8, 0])
    shaking = stretched + 0.1 * random.choice([-1, 1], (40, 7))
    q = follow(Follower(ARM, load, stretched), shaking)
    dq = np.gradient(q, CYCLE, axis=0)
    states = zip(q, dq, np.gradient(dq, CYCLE, axis=0), strict=True)
    torque = np.array([pin.rnea(model, data, *state).copy() for state in states])[3:-3]
    share = np.abs(np.diff(torque, axis=0)) / CYCLE / ARM.torque_rate
    assert 0.5 < share.max() <= 1


def test_each_trajectory_begins_on_the_last_and_ends_at_rest():
    follower = Follower(ARM, 0.73, ARM.home)
    last = next_trajectory(follower, 0.0)
    for reference in ramp(0.8, 10):
        follower.move(reference, 0.04)
        for _ in range(2):
            points = next_trajectory(follower, 0.02)
            np.testing.assert_allclose(points[0][1][:2], last[1][1][:2], atol=1e-9)
            assert points[-1][1][1] == [0.0] * 7
            assert (np.array(points[-1][1][0]) <= reference + 1e-9).all()
            last = points
    assert max(last[0][1][1]) > 0.7
