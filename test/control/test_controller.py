from dataclasses import replace

import numpy as np
import pytest
from servo_arm import ARM, BENT, PERIOD, ServoArm

from capable_ros.robot.arm import Arm
from capable_ros.robot.kinematics import Kinematics, pose_difference

DELTA = {"response": "delta", "translation_scale": 0.01, "rotation_scale": 0.03}


def distance(one, other):
    return np.median(np.linalg.norm(one.path - other.path, axis=1))


@pytest.mark.parametrize("frame", ["base", "tool"])
def test_a_healthy_arm_tracks_plain_deltas(frame):
    arm = ServoArm("none", action=DELTA | {"frame": frame})
    start = arm.snapshot
    end = arm.run([0.5, -0.5, 0.25], 20).run([0, 0, 0, 0, 0, 0.5], 10).run([], 10).snapshot
    moved = pose_difference(end.position, end.rotation, start.position, start.rotation)
    axes = start.rotation if frame == "tool" else np.eye(3)
    assert moved[:3] @ axes == pytest.approx([0.1, -0.1, 0.05], abs=2e-3)
    assert moved[3:] @ axes == pytest.approx([0, 0, 0.15], abs=5e-3)


@pytest.mark.parametrize("method", ["oracle", "classical", "capable"])
@pytest.mark.parametrize("fault", ["lock:joint1", "friction:joint1=40", "range:joint1=0.01"])
def test_recovery_keeps_the_healthy_path_where_none_loses_it(method, fault):
    healthy = ServoArm("none").sweep()
    lost = distance(ServoArm("none", fault).sweep(), healthy)
    assert lost > 0.01
    assert distance(ServoArm(method, fault).sweep(), healthy) < lost / 2


def test_position_is_kept_before_orientation():
    healthy, locked = (
        ServoArm("oracle", fault).run([0, 0, 0.3, 0, 0, 0.3], 20).run([], 10).snapshot
        for fault in ("healthy", "lock:joint7+lock:joint3")
    )
    error = pose_difference(healthy.position, healthy.rotation, locked.position, locked.rotation)
    assert np.linalg.norm(error[:3]) < 0.005 and np.linalg.norm(error[3:]) > 0.3


def test_the_reference_does_not_wind_up_against_a_stuck_joint():
    arm = ServoArm("none", "lock:joint1").run([0, 0.5], 60)
    assert abs(arm.snapshot.last.servo_error[0]) < 0.03


def test_an_impaired_joint_is_probed_gently():
    arm = ServoArm("oracle", "lock:joint1").run([0, 0.5], 40)
    torque = ARM.stiffness[0] * np.array([s.last.servo_error[0] for s in arm.snapshots])
    assert -0.15 * ARM.torque[0] < torque.min() < -1 and 1 < torque.max() < 0.15 * ARM.torque[0]


def test_a_load_below_the_yield_torque_does_not_sink_the_arm():
    arm = ServoArm("none", action=DELTA, controller={"yield_torque": 12})
    arm.load = lambda dq: np.array([0, 8, 0, -6, 0, -1, 0])
    assert np.abs(arm.run([], 100).path[-1] - arm.path[10]).max() < 1e-4


def test_out_of_reach_holds_still_says_why_and_lets_the_policy_back_out():
    arm = ServoArm("oracle", "lock:joint2+lock:joint4", action=DELTA).run(
        [1, 0, 0, 0, 0, 0, 1], 100
    )
    notice = arm.commands[-1].notice
    assert "joint2 and joint4" in notice and "forward (+x)" in notice
    assert np.ptp(arm.path[-20:], axis=0).max() < 1e-3 and arm.commands[-1].gripper == 0
    held = arm.path[-1]
    assert not arm.run([-1], 15).commands[-1].notice and arm.path[-1][0] < held[0] - 0.02


def test_the_tool_stops_short_of_the_box():
    box = {"lower": [-0.5, -0.5, 0.15], "upper": [0.9, 0.2, 1.2]}
    arm = ServoArm("none", workspace=box).run([0, 1, -1], 60)
    points = np.array([Kinematics(ARM).points(command.position) for command in arm.commands])
    assert (points >= box["lower"]).all() and (points <= box["upper"]).all()
    assert arm.path[-1][1:] == pytest.approx([0.2, 0.15], abs=0.02)


@pytest.mark.parametrize("name", ["panda", "fr3"])
@pytest.mark.parametrize("method", ["classical", "capable"])
def test_wild_actions_and_locks_keep_the_reference_within_limits(name, method):
    random, limits = np.random.default_rng(1), Arm.load(name)
    arm = ServoArm(
        method, arm=limits, action=DELTA | {"translation_scale": 0.1, "rotation_scale": 0.5}
    )
    for _ in range(15):
        arm.set_faults(random.choice(["healthy", f"lock:joint{random.integers(1, 8)}"]))
        arm.run(random.uniform(-1, 1, 7), 10)
    positions = np.array([BENT, *(command.position for command in arm.commands)])
    assert (positions >= limits.lower).all() and (positions <= limits.upper).all()
    assert (np.abs(np.diff(positions, axis=0)) <= limits.velocity * PERIOD + 1e-12).all()


def test_a_reset_drops_old_targets():
    arm = ServoArm("none").run([1, 1], 10)
    arm.controller.reset()
    elsewhere = replace(arm.snapshot, q=ARM.home)
    command = arm.controller.step(elsewhere, arm.snapshot.last.action.idle(), arm.estimates[-1])
    assert command.position == pytest.approx(ARM.home, abs=1e-4)


def tilt(arm):
    return np.arccos([-snapshot.rotation[2, 2] for snapshot in arm.snapshots])


def test_looking_ahead_leaves_a_singularity_sooner():
    # With joint6 locked in this plane, only a swing of the elbow keeps the tool upright.
    start = np.array([0.02, -0.16, -0.02, -2.44, 0.02, 2.23, 0.8])
    greedy, ahead = (
        ServoArm("oracle", "lock:joint6", start, allocation={"look_ahead": time})
        .run([0, -0.7, -0.4], 20)
        .run([], 40)
        for time in (0, 0.3)
    )
    assert tilt(ahead)[-1] < 0.5 * tilt(greedy)[-1]


@pytest.mark.parametrize("most", [0.2, 0.4])
def test_an_arm_that_would_have_to_tilt_too_far_holds(most):
    arm = ServoArm("oracle", "lock:joint4", allocation={"max_reach_tilt": most}).run([0.5], 60)
    assert 0.7 * most < tilt(arm).max() < 1.2 * most
    assert "joint4" in arm.commands[-1].notice


def test_a_turn_that_never_comes_is_named():
    arm = ServoArm("oracle", "lock:joint3+lock:joint7", action=DELTA).run([0, 0, 0, 0, 0, 1], 115)
    assert "cannot turn about +z" in arm.commands[-1].notice
    assert not arm.run([0, 0, 0, 0, 0, -1], 10).commands[-1].notice


def test_a_limp_joint_that_drifts_is_braked():
    arm = ServoArm("oracle", "authority:joint1=0.02")
    arm.load = lambda dq: np.array([0.8, 0, 0, 0, 0, 0, 0])
    assert abs(arm.run([], 60).snapshot.q[0] - BENT[0]) < 0.2


def test_a_damped_joint_costs_no_motion():
    healthy, damped = (ServoArm("oracle", f).sweep() for f in ("healthy", "damping:joint1=300"))
    assert distance(damped, healthy) < 0.003


def test_a_policy_that_keeps_undoing_a_tilt_is_obeyed_at_once_when_it_relents():
    # In this plane joint6 alone could turn the tool about y, so these requests all go unmet.
    start = np.array([0, 0.35, 0, -2.0, 0, 2.3, 0.8])
    arm = ServoArm("oracle", "lock:joint6", start, action=DELTA).run([0, 0, 0, 0, 1], 40)
    pulled = arm.snapshot.position
    drawn = np.linalg.norm(pulled - arm.path[0])
    assert np.linalg.norm(arm.run([0, 0, 0, 0, -1], 6).path[-1] - arm.path[0]) < drawn / 2


def test_a_policy_that_retries_a_grasp_in_vain_is_stopped():
    arm = ServoArm("oracle", "lock:joint3+lock:joint7", action=DELTA).run([0, 0, 0, 0, 0, 1], 30)
    for gripper in (1, -1, 1, -1):
        arm.run([0, 0, 0, 0, 0, 0.5, gripper], 20)
    assert not any(command.notice for command in arm.commands)
    assert "cannot turn" in arm.run([0, 0, 0, 0, 0, 0.5, 1], 50).commands[-1].notice


@pytest.mark.parametrize("method", ["oracle", "capable"])
@pytest.mark.parametrize("fault", ["damping:joint2=60", "damping:joint4=60"])
def test_mild_damping_is_not_put_down_to_contact(method, fault):
    healthy = ServoArm("none").run([0.7, 0, -0.3], 15).run([], 10).snapshot.position
    plain, ours = (
        np.linalg.norm(ServoArm(m, fault).run([0.7, 0, -0.3], 15).run([], 10).path[-1] - healthy)
        for m in ("none", method)
    )
    assert plain > 0.01 and ours < plain / 3


@pytest.mark.parametrize("method", ["oracle", "capable"])
@pytest.mark.parametrize("fault", ["authority:joint2=0.08", "damping:joint4=1000"])
def test_a_weak_joint_that_none_can_replace_is_still_driven(method, fault):
    plain, ours = (ServoArm(m, fault).run([0.4], 60) for m in ("none", method))
    assert not any(command.notice for command in ours.commands)
    joint = ours.faults[0].joint
    moved, usual = (abs(arm.snapshot.q[joint] - BENT[joint]) for arm in (ours, plain))
    assert moved > 0.9 * usual > 0.1


def test_a_weak_joint_that_then_jams_is_not_leant_on():
    arm = ServoArm("oracle", "damping:joint4=1000").run([0.4], 20)
    arm.set_faults("lock:joint4")
    errors = [snapshot.last.servo_error[3] for snapshot in arm.run([0.4], 40).snapshots[-25:]]
    assert np.abs(errors).max() * ARM.stiffness[3] < 0.25 * ARM.torque[3]


def test_a_limp_joint_that_swings_fast_is_not_chased():
    def swing(limp_speed):
        arm = ServoArm("oracle", "authority:joint1=0.002", controller={"limp_speed": limp_speed})
        arm.load = lambda dq: np.array([8.0, 0, 0, 0, 0, 0, 0])
        return abs(arm.run([], 16).snapshot.q[2] - BENT[2])

    assert swing(0.6) < swing(10) / 2


@pytest.mark.parametrize("method", ["oracle", "capable"])
def test_a_stop_is_met_once_and_used_again_when_it_has_gone(method):
    arm = ServoArm(method, "range:joint2=0.08").run([0.6, 0, -0.4], 80)
    angles = [snapshot.q[1] for snapshot in arm.snapshots]
    assert np.ptp(angles[30:]) < 0.01
    assert all("joint2" in command.notice for command in arm.commands[50:])
    arm.set_faults("healthy")
    assert not arm.run([0.6, 0, -0.4], 40).commands[-1].notice
    assert arm.snapshot.q[1] > max(angles) + 0.1


def test_a_joint_leaves_its_stop_freely():
    healthy, limited = (
        ServoArm("capable", fault).run([0, 0.6], 15).run([0, -0.6], 15).run([], 10)
        for fault in ("healthy", "range:joint1=0.02")
    )
    assert np.abs(limited.path - healthy.path)[20:].max() < 0.004
    assert limited.snapshot.q[0] < max(snapshot.q[0] for snapshot in limited.snapshots) - 0.03


@pytest.mark.parametrize("method", ["oracle", "capable"])
def test_the_other_joints_wait_for_a_slow_one(method):
    # joint4's share of this descent, without joint2's, would raise the tool.
    plain, ours = (
        ServoArm(m, "damping:joint2=1500").run([0.2, 0, -0.6], 20).run([], 30).path[:, 2]
        for m in ("none", method)
    )
    assert plain[-1] - plain[0] > 0.1
    assert ours[-1] - ours[0] < -0.04 and ours.max() - ours[0] < 0.02


def test_a_hold_for_a_turn_ends_when_the_policy_moves_on():
    start = np.array([0, 0.3, 0, -2, 0, 2.3, 0.8])
    arm = ServoArm("oracle", "lock:joint3+lock:joint7", start, action=DELTA)
    assert "cannot turn" in arm.run([0, 0, 0, 0, 0, 1], 170).commands[-1].notice
    held = arm.snapshot.position
    assert arm.run([0, 0, 0.3], 80).snapshot.position[2] > held[2] + 0.1


def test_a_straight_wrist_is_not_wound_up():
    start = np.array([0, 0.3, 0, -2.8, 0, 3.12, 0.8])
    wound, calm = (
        ServoArm("oracle", "lock:joint1", start, action=DELTA, allocation=own)
        .run([0, 0, 0, 0.1], 20)
        .snapshot.q[4]
        for own in ({"wrist_weight": 0}, {})
    )
    assert abs(wound) > 0.4 and abs(calm) < abs(wound) / 2
