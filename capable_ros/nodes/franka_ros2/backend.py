"""Streams to a `joint_trajectory_controller`, and reads the joint state broadcaster."""

import time
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from capable_ros.drivers import trajectory
from capable_ros.drivers.backend import Reading, release_hand
from capable_ros.drivers.follower import Follower
from capable_ros.drivers.settings import FrankaRos2Settings, HardwareSettings
from capable_ros.nodes import convert, topics
from capable_ros.nodes.franka_ros2.port import Port
from capable_ros.robot import messages
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import arm_columns

_HEAVIEST = 3.0  # kg assumed at the flange when the robot cannot be asked
_DELIVERY = 0.05  # s for the last trajectory to leave


class FrankaRos2Backend:
    def __init__(
        self,
        context: Any,
        namespace: str,
        hardware: HardwareSettings,
        stack: FrankaRos2Settings,
        timeout: float,
    ) -> None:
        self._timeout = timeout
        self._port = port = Port(context, stack.namespace or namespace)
        self._prefix, self._hand, self._services = hardware.joint_prefix, None, None
        self._state: Any = None
        self._arrived, self._unreadable = 0.0, ""
        self._follower: Follower | None = None
        self._following, self._planned_at, self._rests_at = False, 0.0, 0.0
        self._state_topic = port.name(stack.joint_states)
        self._command_topic = port.name(f"{stack.controller}/joint_trajectory")
        # After a reflex the stack falls silent, or repeats itself, and only its log has the name.
        self.source = f"{self._state_topic} (after a reflex, call `capable recover`)"
        port.node.create_subscription(JointState, self._state_topic, self._take, topics.SAMPLED)
        self._publisher = port.node.create_publisher(JointTrajectory, self._command_topic, 1)
        port.wait(lambda: self._state or self._unreadable, stack.joint_states)
        if self._state is None:
            raise UserError(self._unreadable)
        self.joint_prefix: str = self._state.name[self._columns[0]].removesuffix("joint1")
        self._prefix = self.joint_prefix
        self._load: float = _HEAVIEST
        tool = None
        if stack.services:
            from capable_ros.nodes.franka_ros2.hand import RosHand
            from capable_ros.nodes.franka_ros2.services import Services

            self._services = Services(port, hardware, stack)
            tool, self._load = self._services.describe()
            if hardware.gripper:
                self._hand = RosHand(port, stack.gripper, hardware, timeout)
        name = stack.arm or _arm_name(self.joint_prefix)
        self.arm: Arm = hardware.fit(Arm.load(name, tool), soft=True)

    def read(self) -> Reading:
        self._port.poll()
        robot_time, q, dq = self._measured()
        if robot_time - self._planned_at > self._timeout:
            self._follower = None  # the last trajectory has ended, and its reference is old
        if self._follower and robot_time - self._planned_at >= 0.75 * trajectory.PERIOD:
            self._send(self._follower)
        if hand := self._hand:
            hand.queue.beat()
        return Reading(
            time=self._arrived,
            robot_time=robot_time,
            q=q,
            dq=dq,
            fingers=np.full(2, hand.width / 2 if hand else 0.0),
            active=self._follower is not None or time.monotonic() < self._rests_at,
            problem=self._unreadable or self._wiring() or (hand.problem if hand else ""),
            dropped=(hand.failure if hand else "") or self._lapsed(),
        )

    def enable(self) -> None:
        if self._services:
            self._services.activate()
        if self._hand:
            self._hand.reset()
        self._planned_at, q, _ = self._measured()
        self._follower, self._following = Follower(self.arm, self._load, q.tolist()), True

    def move(self, reference: Sequence[float], duration: float) -> None:
        if self._follower and self._following:
            self._follower.move(reference, duration + trajectory.PERIOD / 2)

    def grip(self, close: bool, speed: float) -> None:
        if self._hand:
            self._hand.command(close, speed)

    def release(self, speed: float) -> None:
        release_hand(self._hand, speed)

    def hold(self) -> None:
        self._following = False
        if self._hand:
            self._hand.queue.cancel()
        if follower := self._follower:
            follower.stop()
            # With stale states the controller's time is unknown, and the last trajectory stops it.
            if time.monotonic() - self._arrived < trajectory.PERIOD:
                self._send(follower)
            else:
                self._follower = None

    def recover(self) -> str:
        if not self._services:
            raise UserError("franka_ros2.services is false: recover with that stack's own tools.")
        self._follower, self._following = None, False
        return self._services.recover()

    def close(self) -> None:
        time.sleep(_DELIVERY)
        self._port.close()

    def _take(self, state: JointState) -> None:
        try:
            columns = arm_columns(state.name, self._prefix)
            if columns and not len(state.name) == len(state.position) == len(state.velocity):
                raise UserError("each joint needs a position and a velocity.")
        except UserError as error:
            self._unreadable = f"{self._state_topic}: {error}"
            return
        if columns is None:
            self._unreadable = f"{self._state_topic} lacks {self._prefix or ''}joint1..joint7."
        elif self._state is None or state.header.stamp != self._state.header.stamp:
            self._state, self._columns, self._unreadable = state, columns, ""
            self._arrived = time.monotonic()

    def _measured(self) -> tuple[float, Any, Any]:
        state = self._state
        q, dq = (np.array(values)[self._columns] for values in (state.position, state.velocity))
        return messages.nanoseconds(state.header.stamp) / 1e9, q, dq

    def _lapsed(self) -> str:
        lapsed = self._following and self._follower is None
        return f"the driver or {self._state_topic} was held up" * lapsed

    def _wiring(self) -> str:
        for topic in (self._state_topic, self._command_topic):
            if self._port.node.count_publishers(topic) > 1:
                return f"{topic} has two publishers in conflict"
        if not self._publisher.get_subscription_count():
            return f"nothing listens on {self._command_topic}: spawn the controller"
        return ""

    def _send(self, follower: Follower) -> None:
        now = self._measured()[0]
        points = trajectory.next_trajectory(follower, max(0.0, now - self._planned_at))
        self._planned_at, self._rests_at = now, time.monotonic() + follower.time_to_rest
        message = JointTrajectory(joint_names=convert.joint_names(self.joint_prefix))
        # The state's stamp is by the controller's own clock, on whichever computer that runs.
        message.header.stamp = self._state.header.stamp
        message.points = [
            JointTrajectoryPoint(
                positions=q, velocities=dq, time_from_start=Duration(seconds=ahead).to_msg()
            )
            for ahead, (q, dq, _) in points
        ]
        self._publisher.publish(message)
        if not self._following:
            self._follower = None


def check_setup(hardware: HardwareSettings, stack: FrankaRos2Settings) -> None:
    if stack.services:
        if not (find_spec("franka_msgs") and find_spec("controller_manager_msgs")):
            raise UserError(
                "driver:=franka_ros2 needs franka_msgs and controller_manager_msgs: source that "
                "workspace.\nFor the arm alone, over standard topics, set franka_ros2.services to "
                "false."
            )
    elif hardware.gripper or hardware.payload or not hardware.tool:
        raise UserError(
            "with franka_ros2.services false the hand and the robot's settings are out of reach: "
            "give hardware.tool, set hardware.gripper to false, and leave hardware.payload out."
        )


def _arm_name(prefix: str) -> str:
    words = prefix.split("_")
    if any(word.startswith("fr3") for word in words):
        return "fr3"
    if {"panda", "fer"} & set(words):
        return "panda"
    raise UserError(f"the prefix {prefix!r} does not tell the arm: set franka_ros2.arm.")
