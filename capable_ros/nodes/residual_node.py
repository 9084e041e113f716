"""Corrects the policy's action."""

from typing import Any

from capable_ros.control.methods import Method
from capable_ros.control.residual import Residual
from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.method_stage import MethodNode
from capable_ros.nodes.stage import Read
from capable_ros.robot import messages
from capable_ros.robot.arm import Arm


class ResidualNode(MethodNode):
    module = "residual_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.advertise(topics.CORRECTED_ACTION)
        self.join(
            [topics.SNAPSHOT, topics.ACTION, topics.ESTIMATE], self._step, messages.read_snapshot
        )

    @classmethod
    def build(cls, method: Method, arm: Arm, node: Any = None) -> Residual:
        return method.residual(arm)

    def begin(self) -> None:
        super().begin()
        self.stage.reset()

    def _step(self, snapshot: Read, action: Any, estimate: Any) -> None:
        inputs = messages.read_action(action), messages.read_estimate(estimate)
        corrected = self.stage.step(snapshot.value, *inputs)
        self.answer(topics.CORRECTED_ACTION, snapshot, convert.action_fields(corrected))


def main() -> int:
    return run(ResidualNode)


if __name__ == "__main__":
    raise SystemExit(main())
