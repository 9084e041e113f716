"""The stages that make up each recovery method. Nodes and the plain loop both build them here."""

from dataclasses import dataclass
from pathlib import Path

from capable_ros.control.allocation import Allocation
from capable_ros.control.capable_estimator import CapableEstimator
from capable_ros.control.classical import Availability, ClassicalSettings, Pseudoinverse
from capable_ros.control.controller import Controller
from capable_ros.control.estimators import AssumeHealthy, Estimator, FaultSource, Oracle
from capable_ros.control.residual import NoResidual, Residual, load_residual
from capable_ros.control.window_estimator import WindowEstimator
from capable_ros.networks.checkpoint import ENCODER, Checkpoint
from capable_ros.networks.features import ENCODER_INPUTS
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config

METHODS = ("none", "classical", "global_history", "paper", "capable", "oracle")
ACTION_ONLY = ("none", "global_history", "paper")  # these never reallocate joints
MOTION_ONLY = ("classical", "capable")  # these estimate from the arm's motion, and read no action
LEARNED = ("global_history", "paper", "capable")  # these take a checkpoint


@dataclass(frozen=True)
class Method:
    name: str
    config: Config
    checkpoint: Path | None = None  # in place of the shipped one

    def __post_init__(self) -> None:
        if self.name not in METHODS:
            raise unknown("method", self.name, METHODS)

    def weights(self) -> Checkpoint:
        """A learned method's checkpoint: the given one, or else the shipped one."""
        folder = self.checkpoint or resource("models", self.name)
        if not self.checkpoint and not folder.is_dir():
            raise UserError(
                f"method {self.name!r} has no shipped weights in {folder}. "
                "Give it a checkpoint; `capable train` makes one."
            )
        return Checkpoint.open(folder, self.name)

    def estimator(self, arm: Arm, faults: FaultSource | None = None) -> Estimator:
        if self.name == "oracle":
            if faults is None:
                raise UserError(
                    "method 'oracle' is told the true fault, so it needs the simulator."
                )
            return Oracle(arm, faults)
        if self.name == "classical":
            return Availability(arm, self.config)
        if self.name in ("paper", "global_history"):
            return WindowEstimator(self.weights().graph(ENCODER, ENCODER_INPUTS))
        if self.name == "capable":
            return CapableEstimator(self.weights(), arm, self.config)
        return AssumeHealthy()

    def residual(self, arm: Arm) -> Residual:
        if self.name in LEARNED:
            return load_residual(self.weights(), self.config.get(ActionSpace))
        return NoResidual()

    def controller(self, arm: Arm) -> Controller:
        plain = (
            self.name == "classical" and self.config.get(ClassicalSettings).allocation != "capable"
        )
        return Controller(arm, self.config, Pseudoinverse if plain else Allocation)
