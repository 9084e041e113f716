"""Estimates what each joint can still do. The estimate outlasts episodes, as a fault does."""

from typing import Any

from capable_ros.control.estimators import Estimator
from capable_ros.control.methods import MOTION_ONLY, Method
from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.method_stage import MethodNode
from capable_ros.nodes.stage import Read
from capable_ros.robot import messages
from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.types import Action, Snapshot


class EncoderNode(MethodNode):
    module = "encoder_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._truth: Any = None  # the subscription to the faults, which only the oracle has
        self._faults: Any = None
        self._stepped: Estimator | None = None  # the estimator that has a past
        self._early: dict[int, convert.Fields] = {}  # by tick
        self.advertise(topics.ESTIMATE)
        inputs = [topics.SNAPSHOT, topics.ACTION]
        self.join(inputs, self._step, messages.read_snapshot, self._step_early)
        self.serve(topics.RESET_ESTIMATE, self._forget)

    @classmethod
    def build(cls, method: Method, arm: Arm, node: Any = None) -> Estimator:
        if node is None:
            return method.estimator(arm, tuple)
        return method.estimator(arm, node.true_faults if node.episode.task else None)

    def begin(self) -> None:
        super().begin()
        self._early.clear()
        if self.method.name == "oracle" and self._truth is None:
            self._truth = self.listen(topics.FAULTS, self._on_faults)
        elif self.method.name != "oracle" and self._truth is not None:
            self.destroy_subscription(self._truth)
            self._truth = self._faults = None

    def prepared(self) -> bool:
        if self._truth is None:
            return True
        return self._faults is not None and self._faults.episode == self.episode.episode

    def true_faults(self) -> tuple[Fault, ...]:
        return messages.read_faults(self._faults, self.prefix) if self._faults else ()

    def _on_faults(self, faults: Any) -> None:
        self._faults = faults
        self.beat()

    def _forget(self, _: Any) -> str:
        self._stepped = None
        return "the next tick starts from a healthy arm"

    def _step_early(self, snapshot: Read) -> None:
        """An estimate that reads no action is made while the policy works."""
        if self.method.name in MOTION_ONLY:
            self._early[snapshot.tick] = self._estimate(snapshot.value, snapshot.value.last.action)

    def _step(self, snapshot: Read, action: Any) -> None:
        fields = self._early.pop(snapshot.tick, None)
        fields = fields or self._estimate(snapshot.value, messages.read_action(action))
        self.answer(topics.ESTIMATE, snapshot, fields)

    def _estimate(self, snapshot: Snapshot, action: Action) -> convert.Fields:
        if restarted := self._stepped is not self.stage:
            self.stage.reset()
            self._stepped = self.stage
        return convert.estimate_fields(self.stage.step(snapshot, action), self.prefix, restarted)


def main() -> int:
    return run(EncoderNode)


if __name__ == "__main__":
    raise SystemExit(main())
