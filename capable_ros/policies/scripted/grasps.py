"""The ways in which a hand that comes from above can take a thing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from capable_ros.policies.scripted.hand import (
    OPENING,
    TIP,
    between_fingers,
    nearest_yaws,
    pointing_down,
)
from capable_ros.policies.scripted.shapes import bounds, heading
from capable_ros.policies.scripted.world import Thing
from capable_ros.robot.types import Array

_DEPTHS = (0.022, 0.008)  # m from a thing's top down to the tool
_RIM_DEPTH, _WALL = 0.015, 0.006
_SKEWS = (0.0, 0.45, -0.45)  # rad off a face, to miss a neighbour: closing turns the thing
_RIM_GRASPS = 16
_WIDEST = OPENING - 0.012
_FLAT = 0.03  # m: no finger fits under the rim of a lower dish


@dataclass(frozen=True)
class Grasp:
    position: Array
    yaw: float
    width: float  # m between the fingers once closed
    cost: float = 0.0


def grasps(thing: Thing) -> list[Grasp]:
    """By the rim if it is open at the top, and else across it. None if it can only be pushed."""
    up = max(thing.rotation.T, key=lambda axis: abs(axis[2]))
    heights = thing.points @ (up * np.sign(up[2]))
    rim = thing.points[heights > heights.max() - 0.008]
    centre, half = bounds(rim)
    radii = np.linalg.norm(rim[:, :2] - centre[:2], axis=1)
    if radii.min() < max(0.02, 0.6 * half[:2].max()):
        return list(_across(thing))
    if np.ptp(heights) < _FLAT:
        return []
    return list(_by_the_rim(thing, centre, up / up[2], float(np.median(radii))))


def _by_the_rim(thing: Thing, centre: Array, normal: Array, radius: float) -> Iterator[Grasp]:
    for angle in np.arange(_RIM_GRASPS) * (2 * np.pi / _RIM_GRASPS):
        outward = np.array([-np.sin(angle), np.cos(angle), 0.0])
        position = centre + (radius - 0.003) * outward
        position[2] -= _RIM_DEPTH + radius * (outward @ normal)
        held = between_fingers((thing.points - position) @ pointing_down(angle), OPENING - 0.02)
        if len(held) and np.ptp(held[:, 1]) < 0.022:  # else a handle is in the way
            for yaw in nearest_yaws(angle):
                yield Grasp(position, yaw, _WALL)
                # Where room is short outside, the fingers can pull the rim to themselves.
                yield Grasp(position - 0.015 * outward, yaw, _WALL, cost=0.2)


def _across(thing: Thing) -> Iterator[Grasp]:
    lowest, highest = thing.points[:, 2].min(), thing.points[:, 2].max()
    side = min(thing.rotation.T, key=lambda axis: abs(axis[2]))
    for face, skew in product((0.0, np.pi / 2), _SKEWS):
        angle = heading(side) + face + skew
        rotation = pointing_down(angle)
        for depth in _DEPTHS:
            position = thing.centre.copy()
            position[2] = max(highest - depth, lowest + TIP + 0.002)
            held = between_fingers((thing.points - position) @ rotation, np.inf)
            if len(held) and (width := float(np.ptp(held[:, 1]))) < _WIDEST:
                position += bounds(held)[0][1] * rotation[:, 1]
                slack = min(0.012, (_WIDEST - width) / 2)
                for yaw, shift in product(nearest_yaws(angle), (0.0, slack, -slack)):
                    cost = 10 * (_DEPTHS[0] - depth) + (0.05 if shift else 0.0) + 2 * abs(skew)
                    yield Grasp(position + shift * rotation[:, 1], yaw, width, cost)
