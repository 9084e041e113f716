"""The arm's state, laid out as a model was trained to read it."""

import math
from typing import Literal

import numpy as np
import pinocchio as pin
from pydantic import Field

from capable_ros.policies.base import Observation
from capable_ros.robot.settings import Record
from capable_ros.robot.types import Array

Part = Literal[
    "position",
    "libero_rotation",
    "libero_rotation_shortest",
    "rotation_vector",
    "euler_xyz",
    "quaternion_xyzw",
    "joints",
    "libero_fingers",
    "gripper_width",
    "gripper_closure",
]

HAND_WIDTH = 0.08  # m between the open fingers
_LINK_TWISTS = np.radians([0, -90, 90, 90, -90, 90, 90])  # about x, before each joint
_LIBERO_HAND = 2 * math.atan2(-0.383, 0.924)  # robosuite's rounding of the hand's -45°


class StateLayout(Record):
    key: str = Field(description="The server's name for the state.")
    parts: tuple[Part, ...] = Field(description="What it holds, in order. Empty sends no state.")
    frame: Literal["base", "world"] = Field(
        description="Of the position: the arm's base, or the simulator's world."
    )
    offset: tuple[float, float, float] = Field(description="Added to the position, m.")

    def vector(self, observation: Observation) -> Array:
        return np.concatenate([self._part(part, observation) for part in self.parts])

    def _part(self, part: Part, observation: Observation) -> Array:
        arm = observation.snapshot
        match part:
            case "position":
                base = observation.base_position if self.frame == "world" else 0.0
                return arm.position + base + self.offset
            case "libero_rotation":
                return _libero_rotation(arm.q, shortest=False)
            case "libero_rotation_shortest":
                return _libero_rotation(arm.q, shortest=True)
            case "rotation_vector":
                return pin.log3(arm.rotation)
            case "euler_xyz":
                return pin.rpy.matrixToRpy(arm.rotation)
            case "quaternion_xyzw":
                # A hand that points down has w near 0, so x is the steadier one to keep positive.
                quaternion = pin.Quaternion(arm.rotation).coeffs()
                return quaternion * math.copysign(1.0, quaternion[0])
            case "joints":
                return arm.q
            case "libero_fingers":
                return arm.fingers * (1, -1)
            case "gripper_width":
                return np.array([arm.fingers.sum()])
            case "gripper_closure":
                return np.array([1 - arm.fingers.sum() / HAND_WIDTH])


def _libero_rotation(q: Array, shortest: bool) -> Array:
    """The hand's axis times 2·acos(w), which runs on past π where a rotation vector would flip."""
    # The quaternion's sign decides that, and only MuJoCo's product along the chain gives it.
    hand = pin.Quaternion.Identity()
    for twist, angle in zip(_LINK_TWISTS, q, strict=True):
        hand = hand * _about(0, twist) * _about(2, angle)
    *axis, w = (hand * _about(2, _LIBERO_HAND)).coeffs().tolist()
    sign = -1.0 if shortest and w < 0 else 1.0
    sine = math.hypot(*axis)
    return sign * np.array(axis) * (2 * math.atan2(sine, sign * w) / max(sine, 1e-12))


def _about(axis: int, angle: float) -> pin.Quaternion:
    return pin.Quaternion(pin.AngleAxis(float(angle), np.eye(3)[axis]))
