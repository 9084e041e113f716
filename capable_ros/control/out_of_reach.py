"""Decides when an impaired arm cannot follow the policy, and says why."""

import math
from dataclasses import dataclass

import numpy as np

from capable_ros.control.health import impaired_joints
from capable_ros.control.settings import ControllerSettings
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.types import Array, Snapshot

_DIRECTIONS = (("back (-x)", "forward (+x)"), ("right (-y)", "left (+y)"), ("down (-z)", "up (+z)"))
# m/s towards the target. The gap between the two keeps the arm from starting and stopping.
_STALLED, _MOVING = 0.01, 0.04
_SAME_WAY = 0.7  # cosine
_FAR = 0.8  # of the largest distance or angle
_SAME_PLACE = 0.07  # m
_PATIENCE = 4  # times `hold_after`: many tasks go on without the orientation that they ask for
_HASTE = 4  # how much sooner a tool that has tilted all it may is stopped


@dataclass(frozen=True)
class Attempt:
    """What allocation makes of one tick."""

    gap: Array  # (6,) from the tool to the healthy arm's
    motion: Array  # (3,) its best step towards that
    tilt_spent: bool  # the tool may tilt no farther to get there


class OutOfReach:
    def __init__(self, settings: ControllerSettings, period: float) -> None:
        self._settings, self._period = settings, period
        self.reset()

    def reset(self) -> None:
        self._stalled_for = self._waited_for = 0.0
        self._blocked = ""
        self._direction = np.zeros(3)
        self._place, self._closing = np.zeros(3), False

    def step(self, snapshot: Snapshot, gripper: float, capability: Array, attempt: Attempt) -> str:
        """Why to hold, or nothing."""
        impaired = np.flatnonzero(impaired_joints(capability))
        if not len(impaired):
            self.reset()
            return ""
        turn = self._cannot_turn(snapshot.position, attempt.gap[3:], gripper > 0)
        if not (cause := self._cannot_move(snapshot, attempt, turn) or turn):
            return ""
        joints = " and ".join(JOINTS[joint] for joint in impaired)
        return f"out of reach: with {joints} impaired the tool cannot {cause}; holding"

    def _cannot_move(self, snapshot: Snapshot, attempt: Attempt, turn: str) -> str:
        error, period = attempt.gap[:3], self._period
        distance = math.hypot(*error)
        far = distance > self._settings.max_distance * (_FAR / 2 if self._blocked else _FAR)
        planned = attempt.motion.dot(error)
        if self._blocked:
            # A hold lasts until the policy wants something else, so that the arm does not lurch.
            insisting = error.dot(self._direction) > _SAME_WAY * distance
            if not (far and (insisting or planned < _MOVING * period * distance)):
                self.reset()
        elif not far:
            self._stalled_for = 0.0
        else:
            made = snapshot.jacobian[:3].dot(snapshot.last.realised).dot(error)
            stalled = min(planned, made) < _STALLED * period * distance
            rate = _HASTE if attempt.tilt_spent else 1 if stalled or turn else -1
            self._stalled_for = max(self._stalled_for + rate * period, 0.0)
            if self._stalled_for >= self._settings.hold_after:
                axis = int(np.argmax(np.abs(error)))
                self._direction = error / distance
                self._blocked = turn or f"move {_DIRECTIONS[axis][int(error[axis] > 0)]}"
        return self._blocked

    def _cannot_turn(self, position: Array, error: Array, closing: bool) -> str:
        """The policy keeps the tool in one place, and waits for an orientation that never comes."""
        askew = math.hypot(*error) > _FAR * self._settings.max_angle
        if not askew or closing != self._closing or math.dist(position, self._place) > _SAME_PLACE:
            self._place, self._closing, self._waited_for = position, closing, 0.0
        self._waited_for += self._period
        if self._waited_for < _PATIENCE * self._settings.hold_after:
            return ""
        axis = int(np.argmax(np.abs(error)))
        return f"turn about {'+' if error[axis] > 0 else '-'}{'xyz'[axis]}"
