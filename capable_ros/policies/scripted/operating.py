"""The skills that work a mechanism: open, close and turn."""

import math

import numpy as np
import pinocchio as pin

from capable_ros.policies.scripted.hand import (
    TIP,
    UP,
    Hand,
    about_vertical,
    nearest_yaws,
    pointing_down,
)
from capable_ros.policies.scripted.motion import Move, pause, travel
from capable_ros.policies.scripted.shapes import COARSE, bounds, heading, top_of
from capable_ros.policies.scripted.world import Mechanism, World
from capable_ros.robot.types import GRIPPER_CLOSE, GRIPPER_OPEN, Array

# From the vertical, rad. A handle has others above it, so the hand takes it from the front.
_PULL_LEAN, _PUSH_LEAN = 1.27, 0.7
_STANDOFF = 0.05  # m in front of a handle
_BAR = 0.016  # m: how thick a handle is
_TWIST = 0.9  # rad that a knob is turned in one go


def handle(drawer: Mechanism) -> Array:
    """The points of the bar that stands out at a drawer's front."""
    outward = drawer.part.points @ drawer.axis
    return drawer.part.points[outward > outward.max() - _BAR - 0.001]


def open_drawer(world: World, hand: Hand, drawer: Mechanism, share: float) -> list[Move]:
    """Pulls it out to `share` of its span."""
    bar = handle(drawer)
    position = bounds(bar)[0] - 0.004 * drawer.axis
    # The fingers open up and down, across the bar.
    rotation = _leaning(drawer.axis, heading(drawer.axis) + np.pi / 2, _PULL_LEAN)
    opened = position + (share * drawer.span - drawer.travel) * drawer.axis
    pull = [
        pause(position, rotation, GRIPPER_CLOSE, hand.ticks_to_grip(_BAR)),
        Move(opened, rotation, GRIPPER_CLOSE, speed=0.7),
    ]
    if hand.holds(bar):
        return pull
    reach = Move(position, rotation, GRIPPER_OPEN, speed=0.6)
    return [*_from_the_front(world, hand, drawer, reach), reach, *pull]


def close_drawer(world: World, hand: Hand, drawer: Mechanism) -> list[Move]:
    position = bounds(handle(drawer))[0] + (TIP + _BAR / 2) * drawer.axis
    # The palm lies along the drawer's front, where it clears the handles above.
    rotation = _leaning(drawer.axis, heading(drawer.axis), _PUSH_LEAN)
    touch = Move(position, rotation, GRIPPER_CLOSE)
    shut = position - (drawer.travel + 0.03) * drawer.axis
    return [
        *_from_the_front(world, hand, drawer, touch),
        Move(shut, rotation, GRIPPER_CLOSE, speed=0.7),
    ]


def turn_knob(world: World, hand: Hand, knob: Mechanism, on: bool) -> list[Move]:
    fin = top_of(knob.part.points, 0.02)
    spread = np.linalg.eigh(np.cov(fin[:, :2].T))[1]
    width = float(np.ptp(fin[:, :2] @ spread[:, 0]))
    position = np.append(knob.anchor[:2], fin[:, 2].max() - 0.015)
    twist = (_TWIST if on else -_TWIST) * knob.axis[2]
    rotation = pointing_down(
        min(nearest_yaws(heading(spread[:, 1])), key=lambda y: abs(y + twist / 2))
    )
    turn = [
        pause(position, rotation, GRIPPER_CLOSE, hand.ticks_to_grip(width)),
        Move(position, about_vertical(twist) @ rotation, GRIPPER_CLOSE),
    ]
    if hand.holds(fin):
        return turn
    reach = Move(position, rotation, GRIPPER_OPEN)
    return [travel(hand, reach, world.heights(COARSE), 0.04, None), *turn]


def _leaning(outward: Array, yaw: float, lean: float) -> Array:
    """The hand at `yaw`, with its wrist leaning `outward`."""
    upright = pointing_down(min(nearest_yaws(yaw), key=lambda y: abs(y - 0.2)))
    return pin.exp3(lean * np.cross(UP, outward)) @ upright


def _from_the_front(world: World, hand: Hand, drawer: Mechanism, end: Move) -> list[Move]:
    """The way to a point in front of `end`; nothing if the hand is already on its way in."""
    offset = hand.position - end.position
    ahead = offset @ drawer.axis
    aside = math.hypot(*(offset - ahead * drawer.axis))
    if aside < 0.02 and -0.03 < ahead < _STANDOFF + 0.02:
        return []
    before = Move(end.position + _STANDOFF * drawer.axis, end.rotation, end.gripper, 0.015)
    return [travel(hand, before, world.heights(COARSE), 0.0, None)]
