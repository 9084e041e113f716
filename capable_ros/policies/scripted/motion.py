"""Moves, and the chunk of LIBERO actions that carries them out open loop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from capable_ros.policies.scripted.hand import Hand, outline
from capable_ros.policies.scripted.response import SCALE, response
from capable_ros.policies.scripted.shapes import COARSE, HeightMap
from capable_ros.robot.types import ACTION_SIZE, CHUNK, Array

_GAIN, _LEAD = 1.1, 0.08  # the delta for each metre to go, from where the tool will be in _LEAD s
_SPEED, _TURN = 0.9, 0.3  # the largest actions
_HEADROOM = 0.03  # m over whatever the hand passes


@dataclass(frozen=True)
class Move:
    """A straight line to a pose. It ends within `tolerance`, and then after `ticks` more."""

    position: Array
    rotation: Array
    gripper: float
    tolerance: float = 0.008
    ticks: int = 0
    speed: float = _SPEED

    def way(self, position: Array, angle: float) -> Array:
        """Where to head from `position`, with `angle` still to turn."""
        return self.position - position


@dataclass(frozen=True, kw_only=True)
class Travel(Move):
    """Over the scene, and down to the pose from above."""

    remaining: Array  # (n,) horizontal distances to the pose, along the way there
    clear: Array  # (n,) the tool's lowest safe height at each

    def way(self, position: Array, angle: float) -> Array:
        way = self.position - position
        distance = math.hypot(way[0], way[1])
        ahead = self.remaining < distance + COARSE
        near = ahead & (self.remaining > distance - 0.05)
        # A funnel: the better aligned, the lower the tool may go.
        astray = _ramp(distance + 0.05 * max(0.0, angle - 0.25), 0.012, 0.035)
        highest, needed = (
            self.position[2] + astray * (self.clear[part].max(initial=0.0) - self.position[2])
            for part in (ahead, near)
        )
        way[:2] *= 1 - _ramp(needed - position[2], 0.015, 0.04)
        way[:2] *= min(1.0, max(0.06, 2 * abs(highest - position[2])) / max(distance, 1e-9))
        way[2] = highest - position[2]
        return way


def travel(hand: Hand, end: Move, heights: HeightMap, least: float, load: Array | None) -> Travel:
    """Reaches `end` from at least `least` above it, with the points of a `load` in the hand."""
    shape = np.vstack([outline(COARSE) @ rotation.T for rotation in (hand.rotation, end.rotation)])
    if load is not None:
        shape = np.vstack([shape, load - hand.position])
    back = (hand.position - end.position) * (1, 1, 0)
    distance = math.hypot(back[0], back[1])
    shares = np.linspace(0, 1, int(distance / COARSE) + 2)
    path = end.position + shares[:, None] * back
    lift = np.maximum(heights.lift(path[:, None] + shape) + _HEADROOM, least)
    return Travel(**vars(end), remaining=shares * distance, clear=end.position[2] + lift)


def pause(position: Array, rotation: Array, gripper: float, ticks: int) -> Move:
    return Move(position, rotation, gripper, tolerance=math.inf, ticks=ticks)


def chunk(hand: Hand, moves: Sequence[Move]) -> Array:
    """The next actions (CHUNK, 7), on the assumption that the arm answers as a healthy one does."""
    actions = np.empty((CHUNK, ACTION_SIZE))
    position, rotation, twist = hand.position, hand.rotation, hand.twist
    tick = response(hand.bearing)
    index = waited = 0
    for action in actions:
        while math.dist(position, moves[index].position) < moves[index].tolerance:
            if waited < moves[index].ticks or index == len(moves) - 1:
                waited += 1
                break
            index, waited = index + 1, 0
        move = moves[index]
        turn = pin.log3(move.rotation @ rotation.T)
        way = move.way(position, math.hypot(*turn))
        wanted = _GAIN * (np.concatenate([way, turn]) - _LEAD * twist) / SCALE
        action[:3], action[3:6] = _capped(wanted[:3], move.speed), _capped(wanted[3:], _TURN)
        action[6] = move.gripper
        step, twist = (tick @ np.concatenate([action[:6] * SCALE, twist])).reshape(2, 6)
        position, rotation = position + step[:3], pin.exp3(step[3:]) @ rotation
    return actions


def _ramp(value: float, start: float, end: float) -> float:
    return min(1.0, max(0.0, (value - start) / (end - start)))


def _capped(vector: Array, length: float) -> Array:
    return vector * (length / max(length, math.hypot(*vector)))
