"""Turns the corrected action into a joint command, and reports each joint's health."""

from typing import Any

from capable_ros.control.controller import Controller
from capable_ros.control.methods import ACTION_ONLY, Method
from capable_ros.control.settings import AllocationSettings, ControllerSettings
from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.diagnostics import HealthReport
from capable_ros.nodes.method_stage import MethodNode
from capable_ros.nodes.stage import Read
from capable_ros.robot import messages
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.workspace import Workspace

_REPORT_PERIOD = 1.0  # s, and at once on a change


class ControllerNode(MethodNode):
    module = "controller_node"
    settings = (ActionSpace, ControllerSettings, AllocationSettings, Workspace)

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._health = HealthReport(self.get_namespace())
        self.advertise(topics.JOINT_COMMAND, topics.DIAGNOSTICS)
        self.join(
            [topics.SNAPSHOT, topics.CORRECTED_ACTION, topics.ESTIMATE],
            self._step,
            messages.read_snapshot,
        )
        self.create_timer(_REPORT_PERIOD, self._report)

    @classmethod
    def build(cls, method: Method, arm: Arm, node: Any = None) -> Controller:
        return method.controller(arm)

    def begin(self) -> None:
        super().begin()
        self.stage.reset()
        self._health.begin(self.prefix, estimated=self.method.name not in ACTION_ONLY)

    def beat(self) -> None:
        super().beat()
        if self.tick:  # between ticks, where it delays nothing
            self.stage.prepare()

    def _step(self, snapshot: Read, action: Any, estimate: Any) -> None:
        estimated = messages.read_estimate(estimate)
        command = self.stage.step(snapshot.value, messages.read_action(action), estimated)
        self.answer(topics.JOINT_COMMAND, snapshot, convert.command_fields(command, self.prefix))
        if changes := self._health.step(estimated.capability, command.notice, estimate.restarted):
            for change in changes:
                self.get_logger().warning(change)
            self._report()

    def _report(self) -> None:
        if self.episode.episode:
            self.send(topics.DIAGNOSTICS, status=self._health.statuses())


def main() -> int:
    return run(ControllerNode)


if __name__ == "__main__":
    raise SystemExit(main())
