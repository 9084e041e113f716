"""The baseline that learns nothing: least-squares availability and a weighted pseudoinverse."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from capable_ros.control.allocation import Allocation
from capable_ros.control.contact import unexplained
from capable_ros.control.health import IMPAIRED_BELOW
from capable_ros.control.settings import ControllerSettings
from capable_ros.networks.capability_tokens import Statistics
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.settings import Config, Settings
from capable_ros.robot.types import Action, Array, Estimate, Snapshot


class ClassicalSettings(Settings):
    section: ClassVar[str] = "classical"

    tolerance: float = Field(ge=0, le=87, description="Servo torque that counts as tracking, Nm.")
    noise: float = Field(gt=0, le=0.1, description="Step that is too small to judge by, rad.")
    adaptation: float = Field(gt=0, le=1, description="Weight of one tick in the estimate.")
    contact: float = Field(ge=0, description="How readily a force on the tool is blamed instead.")
    damping: float = Field(gt=0, le=1, description="Of the pseudoinverse, m² per rad².")
    allocation: Literal["pseudoinverse", "capable"] = Field(
        description="With `capable`'s, the two methods differ in their estimate alone."
    )


class Availability:
    """Normalised least mean squares of each joint's realised step on the step asked of it.

    It only adapts while a joint is asked to move, so it remembers a lock.
    """

    def __init__(self, arm: Arm, config: Config) -> None:
        self._settings = config.get(ClassicalSettings)
        self._tolerance = self._settings.tolerance / arm.stiffness
        self._stiffness = arm.stiffness
        self._lag = config.get(ControllerSettings).servo_lag / config.get(ActionSpace).period
        self.reset()

    def reset(self) -> None:
        self._gain, self._speed = np.ones(DOF), np.zeros(DOF)

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        if snapshot.last.trusted:
            self.adapt(snapshot)
        return Estimate(np.repeat(self._gain[:, None], 2, axis=1))

    def adapt(self, snapshot: Snapshot) -> Statistics:
        last, settings = snapshot.last, self._settings
        self._speed = np.maximum(np.abs(last.commanded), self._speed * self._lag / (1 + self._lag))
        behind = np.abs(last.servo_error) - self._tolerance - self._lag * self._speed
        behind = np.maximum(behind, 0.0)
        # Contact holds several joints back at once, and a fault one: only the worst is blamed.
        missed = np.maximum(behind - sorted(behind.tolist())[-3] * 2, 0.0)
        doubted = self._gain < IMPAIRED_BELOW
        by_force, by_joint = unexplained(snapshot, self._stiffness, doubted)
        if by_force < settings.contact * by_joint:
            missed *= doubted
        # A soft joint also moves when its neighbours do, which shows no ability of its own.
        along = last.realised * np.sign(last.realised + last.servo_error)
        moved = np.minimum(np.maximum(along, 0.0), self._speed)
        asked = moved + missed
        change = settings.adaptation * asked * (moved - self._gain * asked)
        self._gain = self._gain + change / (asked**2 + settings.noise**2)
        return Statistics(self._gain, behind, missed, by_force, by_joint)

    def predict(self, commanded: Array) -> Array:
        return self._gain * commanded


class Pseudoinverse(Allocation):
    """d = A Jᵀ (J A Jᵀ + λ W⁻¹)⁻¹ error, for availability A, with the posture in the null space."""

    def __init__(self, arm: Arm, config: Config, period: float) -> None:
        super().__init__(arm, config, period)
        self._damping = config.get(ClassicalSettings).damping

    def step(
        self,
        q: Array,
        jacobian: Array,
        error: Array,
        posture: Array,
        capability: Array,
        pace: float,
        swing: Array | None = None,
        tilt_room: float | None = None,
    ) -> Array:
        settings, available = self._settings, capability.min(axis=1) ** 4
        damping = self._damping + settings.error_damping * self._weights.dot(error * error)
        weighted = jacobian * available
        drift = (
            available
            * (posture - q)
            * (settings.posture_weight / (settings.posture_weight + damping))
        )
        if swing is not None:
            drift += available * swing * (settings.scout_weight / settings.step_weight)
        gram = weighted.dot(jacobian.T) + np.diag(damping / self._weights)
        step = drift + weighted.T.dot(np.linalg.solve(gram, error - jacobian.dot(drift)))
        down, up = self.joint_room(q, np.ones_like(capability), pace)
        return np.minimum(np.maximum(step, -down), up)
