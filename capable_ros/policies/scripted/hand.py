"""The Panda's hand, in the tool's frame: z along the fingers, y the way that they open."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pinocchio as pin

from capable_ros.policies.base import Observation
from capable_ros.policies.scripted.shapes import heading, lattice
from capable_ros.robot.types import Array

OPENING = 0.08  # m between the open fingers
TIP = 0.009  # m from the tool to the fingertips
UP = np.array([0.0, 0.0, 1.0])
_DOWN = np.diag([1.0, -1.0, -1.0])
_CLOSING_STEP = 0.01  # m of opening a tick
# The faces that lead as the hand advances: centre and half sizes.
_FACES = (
    ((0, 0, TIP), (0.010, 0.055, 0)),  # the fingers, and what they sweep as they close
    ((0, 0, -0.02), (0.012, 0.065, 0)),
    ((0, 0, -0.031), (0.024, 0.106, 0)),  # the palm
    ((0, 0, -0.08), (0.036, 0.108, 0)),
    ((0, 0, -0.12), (0.055, 0.055, 0)),  # the wrist
)


@dataclass(frozen=True)
class Hand:
    position: Array  # (3,)
    rotation: Array  # (3, 3)
    twist: Array  # (6,)
    bearing: float  # rad, as seen from the base
    opening: float
    closing: bool  # the last command

    @staticmethod
    def observed(observation: Observation) -> "Hand":
        snapshot = observation.snapshot
        return Hand(
            snapshot.position + observation.base_position,
            snapshot.rotation,
            snapshot.jacobian @ snapshot.dq,
            heading(snapshot.position),
            float(snapshot.fingers.sum()),
            bool(snapshot.last.action.proposed[6] > 0),
        )

    def holds(self, points: Array) -> bool:
        """Whether the fingers are closing, or have closed, on the shape."""
        return self.closing and len(self.around(points)) > 0

    def around(self, points: Array) -> Array:
        """The points that lie between the fingers, in the tool's frame."""
        return between_fingers((points - self.position) @ self.rotation, self.opening + 0.008)

    def ticks_to_grip(self, width: float) -> int:
        gap = self.opening - width
        return int(np.ceil(gap / _CLOSING_STEP)) + 2 if gap > 0.004 else 0

    def ticks_to_let_go(self) -> int:
        return int(np.ceil(max(0.0, 0.9 * OPENING - self.opening) / _CLOSING_STEP))


def between_fingers(local: Array, opening: float) -> Array:
    x, y, z = local.T
    return local[(np.abs(x) < 0.012) & (np.abs(y) < opening / 2) & (z > -0.02) & (z < TIP - 0.002)]


@cache
def outline(spacing: float) -> Array:
    """Points (n, 3) on the open hand."""
    return np.vstack([centre + lattice(half, spacing) for centre, half in _FACES])


def about_vertical(angle: float) -> Array:
    return np.asarray(pin.exp3(angle * UP))


def pointing_down(yaw: float) -> Array:
    """The tool's rotation; a yaw of 0 is how it starts, with the fingers opening along y."""
    return about_vertical(yaw) @ _DOWN


def nearest_yaws(yaw: float) -> list[float]:
    """The hand is symmetric: of `yaw` and its opposite, those within about a quarter turn of 0."""
    folded = (yaw + np.pi / 2) % np.pi - np.pi / 2
    return [y for y in (folded, folded - np.pi, folded + np.pi) if abs(y) < np.pi / 2 + 0.35]
