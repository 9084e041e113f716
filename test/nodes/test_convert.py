from dataclasses import astuple

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState

from capable_msgs import msg, srv
from capable_ros.control.history import History
from capable_ros.nodes import convert
from capable_ros.robot import messages
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Action, ArmState, Estimate, JointCommand

ORDER = [4, 0, 6, 2, 1, 5, 3]


def sent(kind, **fields):
    return deserialize_message(serialize_message(kind(**fields)), kind)


def shuffled(fields, *names):
    return fields | {name: [fields[name][i] for i in ORDER] for name in ("name", *names)}


def test_a_lock_request_locks_by_default():
    assert srv.LockJoint.Request(joint="joint3").locked is True


def test_a_snapshot_survives_with_its_joints_in_any_order():
    random, arm = np.random.default_rng(0), Arm.load()
    history = History(arm, 0.05)
    for _ in range(2):
        state = ArmState(arm.home + 0.1 * random.random(7), random.random(7), random.random(2))
        action = Action(*random.random((2, 7)), 0.25)
        snapshot = history.step(state, action, JointCommand(*random.random((2, 7)), 1.0))
    per_joint = ("position", "velocity", "commanded", "realised", "servo_error")
    fields = shuffled(convert.snapshot_fields(snapshot, "fr3_"), *per_joint)
    fields["jacobian"] = snapshot.jacobian[:, ORDER].ravel().tolist()
    read = messages.read_snapshot(sent(msg.Snapshot, episode=0, tick=1, **fields))
    np.testing.assert_equal(astuple(read), astuple(snapshot))


def test_integers_and_float32_arrive_as_their_values():
    command = JointCommand(np.arange(7), np.arange(7, dtype=np.float32) / 4, 1)
    fields = shuffled(convert.command_fields(command, "panda_"), "position", "velocity")
    read = messages.read_command(sent(msg.JointCommand, **fields))
    np.testing.assert_equal(astuple(read), astuple(command))


def test_an_estimate_keeps_its_joints_and_directions():
    estimate = Estimate(np.arange(14).reshape(7, 2) / 14, np.arange(64, dtype=np.float32))
    fields = convert.estimate_fields(estimate, "", np.True_)
    message = sent(msg.Estimate, **shuffled(fields, "capability_negative", "capability_positive"))
    np.testing.assert_equal(astuple(messages.read_estimate(message)), astuple(estimate))
    assert message.restarted


def test_a_joint_state_may_hold_fingers_and_other_joints():
    names = ["fr3_finger_joint1", "rail", *(f"fr3_joint{n}" for n in range(7, 0, -1))]
    values = [0.03, 9.0, *map(float, range(7, 0, -1))]
    message = JointState(name=names, position=values, velocity=[np.nan, *values[1:]])
    state = messages.read_joint_state(message, messages.read_fingers(message), "fr3_", 0.25)
    np.testing.assert_equal(astuple(state)[:3], (np.arange(1, 8), np.arange(4, 32, 4), [0.03] * 2))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"position": [np.nan] * 7}, "position holds NaN"),
        ({"gripper": np.inf}, "gripper holds NaN or infinity"),
        ({"velocity": [0.0] * 6}, "6 values for 7 names"),
        ({"name": convert.joint_names("fr3_")}, "lacks panda_joint1"),
    ],
)
def test_a_bad_command_is_refused_by_name(change, cause):
    fields = convert.command_fields(JointCommand(np.zeros(7), np.zeros(7), 0.0), "panda_")
    with pytest.raises(UserError, match=cause):
        messages.read_command(msg.JointCommand(**fields | change), "panda_")
