"""What the encoder, residual and controller nodes share: a stage that the method supplies."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from rcl_interfaces.msg import SetParametersResult

from capable_ros.control.methods import LEARNED, Method
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.stage import StageNode
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config, Settings


def make_method(name: str, arguments: Arguments, config: Config) -> Method:
    """A given checkpoint belongs to the method that it was given with."""
    checkpoint = arguments["checkpoint"] if name == arguments["method"] else ""
    method = Method(name, config, Path(checkpoint) if checkpoint else None)
    if checkpoint and name not in LEARNED:
        raise UserError(f"method {name!r} takes no checkpoint; only {', '.join(LEARNED)} do.")
    return method


class MethodNode(StageNode):
    """The parameter `method` can be set at any time, and takes effect with the next episode."""

    settings: ClassVar[tuple[type[Settings], ...]] = (ActionSpace,)
    stage: Any
    method: Method  # the one that made `stage`

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.method_name = self.arguments["method"]
        self._built_for: Arm | None = None
        self._trial(self.method_name)
        self.add_on_set_parameters_callback(self._on_parameters)

    @classmethod
    def build(cls, method: Method, arm: Arm, node: Any = None) -> Any:
        """The stage. Without `node` it is made only to see whether it can be."""
        raise NotImplementedError

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        super().preflight(arguments, config)
        cls.build(make_method(arguments["method"], arguments, config), Arm.load())

    def begin(self) -> None:
        rate = self.config.get(ActionSpace).rate
        if not math.isclose(rate * self.episode.period, 1.0):
            raise UserError(f"its action.rate is {rate:g}, and differs from the driver's.")
        if self._built_for is not self.arm or self.method.name != self.method_name:
            method = make_method(self.method_name, self.arguments, self.config)
            self.stage = self.build(method, self.arm, self)
            self.method, self._built_for = method, self.arm

    def _trial(self, name: str) -> None:
        self.build(make_method(name, self.arguments, self.config), Arm.load())

    def _on_parameters(self, parameters: Sequence[Any]) -> SetParametersResult:
        for name in [str(p.value) for p in parameters if p.name == "method"]:
            try:
                self._trial(name)
            except UserError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self.method_name = name
            self.beat()
        return SetParametersResult(successful=True)
