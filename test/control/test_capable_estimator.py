"""The shipped encoder."""

from dataclasses import replace

import numpy as np
import pytest
from servo_arm import PERIOD, ServoArm

from capable_ros.control.health import HealthMonitor
from capable_ros.robot.joints import JOINTS


def impairments(arm):
    monitor = HealthMonitor()
    for tick, capability in enumerate(arm.capability):
        monitor.step(tick, capability)
    return monitor.impairments


def twist(arm, ticks):
    return arm.run([0.3, 0.4, 0.2, 0.1, 0.1, 0.15], ticks)


@pytest.mark.parametrize("joint", range(7), ids=JOINTS)
def test_a_lock_and_its_release_are_found_on_that_joint_alone(joint):
    arm = twist(ServoArm("capable"), 6)
    arm.set_faults(f"lock:{JOINTS[joint]}")
    twist(arm, 20).set_faults("healthy")
    (found,) = impairments(arm.run([], 45))
    assert found.joint == joint and found.capability < 0.1
    assert 6 < found.start <= 12 and (found.end - 26) * PERIOD <= 2


def test_a_lock_is_remembered_through_a_minute_at_rest_and_its_release_is_then_seen():
    arm = twist(ServoArm("capable", "lock:joint5"), 20).run([], 1200)
    assert arm.capability[40:, 4].max() < 0.15 and np.delete(arm.capability[40:], 4, 1).min() > 0.8
    arm.set_faults("healthy")
    assert arm.run([], 40).capability[-1].min() > 0.8


def test_a_joint_at_a_new_limit_is_still_able_the_other_way():
    arm = ServoArm("capable", "range:joint1=0.02").run([0, 0.4], 40)
    down, up = np.median(arm.capability[-16:, 0], axis=0)
    assert up < 0.5 < down


def test_a_worse_fault_gets_a_lower_capability():
    faults = ("healthy", "damping:joint2=300", "damping:joint2=3000")
    grades = [ServoArm("capable", fault).sweep().capability[-10:, 1].mean() for fault in faults]
    assert grades[0] > 0.9 and grades[0] - 0.15 > grades[1] > grades[2] + 0.15


def test_ticks_that_the_driver_overrode_teach_nothing():
    arm = ServoArm("none", "lock:joint1").sweep()
    estimator = ServoArm("capable").estimator
    for snapshot in arm.snapshots:
        held = replace(snapshot, last=replace(snapshot.last, trusted=False))
        assert estimator.step(held, snapshot.last.action).capability.min() == 1


def test_it_predicts_a_locked_joint_to_stay_and_the_others_to_follow():
    arm = twist(ServoArm("capable", "lock:joint1"), 15)
    arm.estimator.step(arm.snapshot, arm.snapshot.last.action)
    predicted = arm.estimator.predict(np.full(7, 0.01))
    assert abs(predicted[0]) < 0.003 and predicted[1:] == pytest.approx(0.01, abs=0.004)
