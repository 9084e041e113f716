"""An arm's description: limits and gains from `config/arms`, and the tool that it carries."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field

from capable_ros.robot.errors import unknown
from capable_ros.robot.joints import DOF
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Record, read_yaml, validate
from capable_ros.robot.types import Array

ARMS = ("panda", "fr3")
FRANKA_HAND_LENGTH = 0.1034  # m from the flange to between the fingertips

PerJoint = Annotated[tuple[float, ...], Field(min_length=DOF, max_length=DOF)]


def hand_tool(length: float = FRANKA_HAND_LENGTH) -> Array:
    """The (4, 4) transform from the flange to a tool point of the Franka Hand, mounted at -45°."""
    half = np.sqrt(0.5)
    return np.array([[half, half, 0, 0], [-half, half, 0, 0], [0, 0, 1, length], [0, 0, 0, 1.0]])


class _Braking(Record):
    lower: PerJoint
    upper: PerJoint
    offset: PerJoint
    gain: PerJoint


class _ArmFile(Record):
    lower: PerJoint
    upper: PerJoint
    velocity: PerJoint
    acceleration: PerJoint
    jerk: PerJoint
    torque: PerJoint
    torque_rate: PerJoint
    stiffness: PerJoint
    home: PerJoint
    braking: _Braking | None


@dataclass(frozen=True)
class Arm:
    """Each array is (7,), in SI units."""

    name: str
    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array
    jerk: Array
    torque: Array
    torque_rate: Array
    stiffness: Array
    home: Array
    braking: Array | None  # (4, 7) lower, upper, offset, gain: see `velocity_bounds`
    tool: Array = field(default_factory=hand_tool)  # (4, 4) from the flange

    @staticmethod
    def load(name: str = "panda", tool: Array | None = None) -> Arm:
        if name not in ARMS:
            raise unknown("arm", name, ARMS)
        path = resource("config", "arms", f"{name}.yaml")
        values = validate(_ArmFile, read_yaml(path), str(path)).model_dump()
        braking = values.pop("braking")
        return Arm(
            name=name,
            braking=np.array(list(braking.values())) if braking else None,
            tool=hand_tool() if tool is None else tool,
            **{key: np.array(value) for key, value in values.items()},
        )

    def velocity_bounds(self, q: Array) -> tuple[Array, Array]:
        """The lowest and highest joint velocity at `q`. An FR3's shrink near a position limit."""
        if self.braking is None:
            return -self.velocity, self.velocity
        lower, upper, offset, gain = self.braking
        # v = sqrt(gain * distance to the limit) - offset
        room = np.sqrt(np.maximum(gain * np.array([q - lower, upper - q]), 0.0)) - offset
        down, up = np.minimum(np.maximum(room, 0.0), self.velocity)
        return -down, up
