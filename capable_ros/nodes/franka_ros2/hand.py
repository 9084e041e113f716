"""The Franka Hand, through franka_gripper's actions."""

import time
from typing import Any

from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState

from capable_ros.drivers.hand_queue import HandQueue
from capable_ros.drivers.settings import NO_HAND, HardwareSettings
from capable_ros.nodes import topics
from capable_ros.nodes.franka_ros2.port import Port
from capable_ros.robot.errors import UserError

_STROKE = 0.079  # m: that node does not tell the hand's own, which may be just under 0.08
_STALE = 1.0  # s without a state


class RosHand:
    """Like `drivers.hand.Hand`, it lets a command finish, and then runs the latest."""

    def __init__(self, port: Port, name: str, settings: HardwareSettings, timeout: float) -> None:
        self._topic, self._force = port.name(f"{name}/joint_states"), settings.grasp_force
        self._grasp: Any = ActionClient(port.node, Grasp, f"{name}/grasp")
        self._move: Any = ActionClient(port.node, Move, f"{name}/move")
        port.node.create_subscription(JointState, self._topic, self._take, topics.SAMPLED)
        self.width = self._seen = 0.0
        self.queue = HandQueue(timeout)
        self.reset()
        try:
            port.wait(lambda: not self.problem, self._topic)
        except UserError as error:
            raise UserError(f"{error}\nIt needs load_gripper:=true. {NO_HAND}") from None

    @property
    def problem(self) -> str:
        ready = self._grasp.server_is_ready() and self._move.server_is_ready()
        return "" if ready and time.monotonic() - self._seen < _STALE else f"{self._topic} is stale"

    def command(self, close: bool, speed: float) -> None:
        self.queue.put(close, speed)
        self._send()

    def reset(self) -> None:
        self.queue.forget()
        self._busy, self.failure = False, ""

    def _take(self, state: JointState) -> None:
        self.width, self._seen = sum(state.position), time.monotonic()

    def _send(self) -> None:
        if self._busy or not (wanted := self.queue.take()):
            return
        (close, speed), self._busy = wanted, True
        if close:
            anything = GraspEpsilon(inner=1.0, outer=1.0)
            goal = Grasp.Goal(width=0.0, epsilon=anything, speed=speed, force=self._force)
            sent = self._grasp.send_goal_async(goal)
        else:
            sent = self._move.send_goal_async(Move.Goal(width=_STROKE, speed=speed))
        sent.add_done_callback(lambda f: f.result().get_result_async().add_done_callback(self._end))

    def _end(self, future: Any) -> None:
        self._busy = False
        if error := future.result().result.error:
            self.failure = f"the Franka Hand failed: {error}"
        self._send()
