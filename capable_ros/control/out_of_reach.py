"""Decides when an impaired arm cannot follow the policy, and says why."""

import math
from dataclasses import dataclass

import numpy as np

from capable_ros.control.reliance import Plan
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
_RETRYING = 6.5  # the same for a policy that tries its grasp again and again
_ASKEW = 0.4  # of the largest angle, which is enough to make it do so
_INSISTING = 0.005  # rad a tick, of late, in the direction of the turn that does not come
_HASTE = 4  # how much sooner a tool that has tilted all it may is stopped


@dataclass(frozen=True)
class Attempt:
    """What allocation makes of one tick."""

    gap: Array  # (3,) from the tool to the healthy arm's
    turn: Array  # (3,) the rotation that the policy has asked for in vain
    asked: Array  # (3,) the rotation in this tick's action
    motion: Array  # (3,) the best step across the gap
    tilt_spent: bool  # the tool may tilt no farther to get there


class OutOfReach:
    def __init__(self, settings: ControllerSettings, period: float) -> None:
        self._settings, self._period = settings, period
        self.reset()

    def reset(self) -> None:
        self._stalled_for = self._waited_for = self._stayed_for = self._asking = 0.0
        self._blocked = ""
        self._direction = np.zeros(3)
        self._place, self._closing = np.zeros(3), False

    def step(self, snapshot: Snapshot, gripper: float, plan: Plan, attempt: Attempt) -> str:
        """Why to hold, or nothing."""
        impaired = np.flatnonzero(plan.impaired)
        # A joint that is driven or limp gets its time, but does not end a hold.
        if not len(impaired) or (not self._blocked and (plan.driven | plan.limp).any()):
            self.reset()
            return ""
        turn = self._cannot_turn(snapshot.position, attempt, gripper > 0)
        if self._blocked.startswith("turn") and self._asking < _INSISTING:
            self.reset()
            return ""
        if not (cause := self._cannot_move(snapshot, attempt, turn) or turn):
            return ""
        joints = " and ".join(JOINTS[joint] for joint in impaired)
        return f"out of reach: with {joints} impaired the tool cannot {cause}; holding"

    def _cannot_move(self, snapshot: Snapshot, attempt: Attempt, turn: str) -> str:
        error, period = attempt.gap, self._period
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

    def _cannot_turn(self, position: Array, attempt: Attempt, closing: bool) -> str:
        """The policy keeps the tool in one place, and waits for an orientation that never comes."""
        error = attempt.turn
        angle = math.hypot(*error)
        share, asked = angle / self._settings.max_angle, attempt.asked.dot(error) / (angle or 1.0)
        self._asking += min(self._period / self._settings.hold_after, 1.0) * (asked - self._asking)
        if share < _ASKEW or math.dist(position, self._place) > _SAME_PLACE:
            self._place, self._waited_for, self._stayed_for = position, 0.0, 0.0
        if share < _FAR or closing != self._closing:
            self._closing, self._waited_for = closing, 0.0
        self._waited_for += self._period
        self._stayed_for = (self._stayed_for + self._period) * (self._asking >= _INSISTING)
        overdue = max(self._waited_for / _PATIENCE, self._stayed_for / _RETRYING)
        if overdue < self._settings.hold_after:
            return ""
        axis = int(np.argmax(np.abs(error)))
        return f"turn about {'+' if error[axis] > 0 else '-'}{'xyz'[axis]}"
