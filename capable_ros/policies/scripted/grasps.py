"""The ways in which a hand that comes from above can take a thing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from capable_ros.policies.scripted.hand import (
    OPENING,
    TIP,
    between_fingers,
    nearest_yaws,
    pointing_down,
)
from capable_ros.policies.scripted.shapes import bounds, heading, top_of
from capable_ros.policies.scripted.world import Thing
from capable_ros.robot.types import Array

_DEPTHS = (0.022, 0.008)  # m from a thing's top down to the tool
_RIM_DEPTH = 0.016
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
    rim = top_of(thing.points, 0.008)
    centre, half = bounds(rim)
    radii = np.linalg.norm(rim[:, :2] - centre[:2], axis=1)
    if radii.min() > max(0.02, 0.6 * half[:2].max()):
        return list(_by_the_rim(thing, centre, float(np.median(radii))))
    return list(_across(thing))


def _by_the_rim(thing: Thing, centre: Array, radius: float) -> Iterator[Grasp]:
    if np.ptp(thing.points[:, 2]) < _FLAT:
        return
    for angle in np.arange(_RIM_GRASPS) * (2 * np.pi / _RIM_GRASPS):
        outward = np.array([-np.sin(angle), np.cos(angle), 0.0])
        position = centre + (radius - 0.003) * outward
        position[2] = thing.points[:, 2].max() - _RIM_DEPTH
        held = between_fingers((thing.points - position) @ pointing_down(angle), OPENING - 0.02)
        if len(held) and np.ptp(held[:, 1]) < 0.022:  # else a handle is in the way
            for yaw in nearest_yaws(angle):
                yield Grasp(position, yaw, 0.008)
                # Where room is short outside, the fingers can pull the rim to themselves.
                yield Grasp(position - 0.015 * outward, yaw, 0.008, cost=0.2)


def _across(thing: Thing) -> Iterator[Grasp]:
    lowest, highest = thing.points[:, 2].min(), thing.points[:, 2].max()
    side = min(thing.rotation.T, key=lambda axis: abs(axis[2]))
    for angle in (heading(side), heading(side) + np.pi / 2):
        rotation = pointing_down(angle)
        for depth in _DEPTHS:
            position = thing.centre.copy()
            position[2] = max(highest - depth, lowest + TIP + 0.002)
            held = between_fingers((thing.points - position) @ rotation, np.inf)
            if len(held) and (width := float(np.ptp(held[:, 1]))) < _WIDEST:
                position += bounds(held)[0][1] * rotation[:, 1]
                for yaw in nearest_yaws(angle):
                    yield Grasp(position, yaw, width, cost=10 * (_DEPTHS[0] - depth))
