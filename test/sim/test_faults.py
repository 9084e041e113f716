"""Each fault family against its definition, measured from the arm's motion and torques."""

import numpy as np
import pytest

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.policies.base import Policy
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config
from capable_ros.robot.types import JointCommand
from capable_ros.sim.faults import draw_onsets
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task

START, PERIOD = Start(Task("libero_spatial", 0)), 0.05
# The direction of each joint that keeps the arm off the table.
AWAY = (1, -1, 1, 1, 1, 1, 1)
each_joint = pytest.mark.parametrize("joint", range(7), ids=JOINTS)


@pytest.fixture(scope="module")
def simulator():
    return Simulator(load_scene(START.task), Config.load())


def drive(simulator, fault, joint, offsets):
    """Moves one joint's reference through `offsets`. Returns every joint's angle after each."""
    home = last = simulator.reset(START, parse_faults(fault)).q
    angles = []
    for offset in offsets:
        reference = home + AWAY[joint] * offset * np.eye(7)[joint]
        angles.append(simulator.step(JointCommand(reference, (reference - last) / PERIOD, -1)).q)
        last = reference
    return (np.array(angles) - home) * AWAY


def ramp(speed, ticks):
    return speed * PERIOD * np.arange(1, ticks + 1)


def torque(simulator, joint):
    return AWAY[joint] * simulator.scene.data.qfrc_actuator[simulator.scene.dofs[joint]]


@each_joint
def test_a_lock_holds_against_the_full_torque(simulator, joint):
    angles = drive(simulator, f"lock:{JOINTS[joint]}", joint, ramp(0.5, 8))
    assert torque(simulator, joint) == pytest.approx(80 if joint < 5 else 12)
    assert np.abs(angles[:, joint]).max() < 1e-4
    assert simulator.lock_drift == pytest.approx(np.abs(angles[:, joint]).max())


def test_a_lock_holds_under_the_fast_physics_too():
    config = Config.load(resource("config", "presets", "fast_physics.yaml"))
    coarse = Simulator(load_scene(START.task), config)
    for joint in (2, 6):
        angles = drive(coarse, f"lock:{JOINTS[joint]}", joint, ramp(0.5, 8))
        assert np.abs(angles[:, joint]).max() < 1e-4


def test_a_late_lock_holds_the_angle_of_its_onset(simulator):
    healthy = drive(simulator, "healthy", 2, ramp(0.5, 12))[:, 2]
    locked = drive(simulator, "lock:joint3@6", 2, ramp(0.5, 12))[:, 2]
    assert np.array_equal(locked[:6], healthy[:6]) and healthy[-1] > 0.28
    assert np.abs(locked[6:] - healthy[5]).max() < 1e-4


@each_joint
def test_damping_costs_its_coefficient_times_the_speed(simulator, joint):
    drive(simulator, "healthy", joint, ramp(0.2, 12))
    healthy = torque(simulator, joint)
    drive(simulator, f"damping:{JOINTS[joint]}=20", joint, ramp(0.2, 12))
    assert torque(simulator, joint) - healthy == pytest.approx(20 * 0.2, rel=0.03)


@each_joint
def test_friction_costs_the_same_torque_at_any_speed(simulator, joint):
    for speed in (0.05, 0.2):
        drive(simulator, "healthy", joint, ramp(speed, 12))
        healthy = torque(simulator, joint)
        drive(simulator, f"friction:{JOINTS[joint]}=3", joint, ramp(speed, 12))
        assert torque(simulator, joint) - healthy == pytest.approx(3, rel=0.03)


def test_a_joint_does_not_creep_under_less_than_its_friction(simulator):
    lead = 3 / simulator.arm.stiffness[2]
    assert drive(simulator, "healthy", 2, [lead] * 20)[-1, 2] > 0.9 * lead
    assert abs(drive(simulator, "friction:joint3=20", 2, [lead] * 20)[-1, 2]) < 0.01 * lead


@each_joint
def test_authority_scales_the_torque_and_its_limit(simulator, joint):
    name = JOINTS[joint]
    for lead in (0.002, 0.2):  # within the limit, and far past it
        drive(simulator, f"lock:{name}", joint, [lead] * 3)
        whole = torque(simulator, joint)
        drive(simulator, f"lock:{name}+authority:{name}=0.25", joint, [lead] * 3)
        assert whole > 3 and torque(simulator, joint) == pytest.approx(0.25 * whole, rel=0.01)


@each_joint
def test_a_range_keeps_its_share_of_the_span_around_the_onset(simulator, joint):
    there_and_back = np.concatenate([ramp(0.5, 16), 0.4 - ramp(0.5, 22)])
    angles = drive(simulator, f"range:{JOINTS[joint]}=0.03@6", joint, there_and_back)[:, joint]
    half = 0.03 * (simulator.arm.upper - simulator.arm.lower)[joint] / 2
    assert angles[15] == pytest.approx(angles[5] + half, abs=1e-3)
    assert angles[-1] == pytest.approx(angles[5] - half, abs=1e-3)


def test_a_range_never_widens_a_joint_limit(simulator):
    drive(simulator, "range:joint4=1", 3, [0.0])
    lower, upper = simulator.scene.model.jnt_range[simulator.scene.joints[3]]
    assert lower == pytest.approx(simulator.arm.lower[3]) and upper < simulator.arm.upper[3]


def test_a_softlock_holds_the_reference_and_leaves_the_physics(simulator):
    class Sideways(Policy):
        def infer(self, observation):
            return np.tile([0, 0.5, 0, 0, 0, 0, -1], (15 * (observation.snapshot.tick == 0), 1))

    loop = Loop(simulator, Method("none", Config.load()))
    episode = loop.run(Sideways(), START, parse_faults("softlock:joint1@5"))
    angles = np.array([tick.snapshot.q[0] for tick in episode.ticks])
    assert angles[5] - angles[0] > 0.01 and np.ptp(angles[7:]) < 1e-3
    assert not simulator.scene.data.eq_active.any()


def test_a_fault_leaves_the_other_joints_and_the_next_episode_alone(simulator):
    healthy = drive(simulator, "healthy", 0, ramp(0.3, 8))
    faults = "lock:joint3+damping:joint5=50+friction:joint6=5+authority:joint2=0.5+range:joint7=0.1"
    assert drive(simulator, faults, 0, ramp(0.3, 8))[:, 0] == pytest.approx(healthy[:, 0], abs=2e-3)
    for joint in (0, 2):
        after = drive(simulator, "healthy", joint, ramp(0.3, 8))
        assert after[-1, joint] == pytest.approx(0.12, abs=2e-3)
    assert np.array_equal(drive(simulator, "healthy", 0, ramp(0.3, 8)), healthy)


def test_random_onsets_cover_their_span_and_depend_on_the_start_alone():
    faults = parse_faults("lock:joint3@10-13")
    drawn = [draw_onsets(faults, Start(START.task, index)) for index in range(60)]
    assert {fault.onset for (fault,) in drawn} == {10, 11, 12, 13}
    assert drawn[7] == draw_onsets(faults, Start(START.task, 7))
