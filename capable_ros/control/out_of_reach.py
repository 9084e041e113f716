"""Decides when an impaired arm cannot follow the policy, and says why."""

import numpy as np

from capable_ros.control.health import IMPAIRED_BELOW
from capable_ros.control.settings import ControllerSettings
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.types import Array

_DIRECTIONS = (("back (-x)", "forward (+x)"), ("right (-y)", "left (+y)"), ("down (-z)", "up (+z)"))
# m/s towards the target. The gap between the two keeps the arm from starting and stopping.
_STALLED, _MOVING = 0.01, 0.04
_SAME_WAY = 0.7  # cosine
_FAR = 0.8  # of the largest distance


class OutOfReach:
    def __init__(self, settings: ControllerSettings, period: float) -> None:
        self._settings, self._period = settings, period
        self.reset()

    def reset(self) -> None:
        self._stalled_for = 0.0
        self._notice = ""
        self._direction = np.zeros(3)

    def step(self, error: Array, motion: Array, capability: Array) -> str:
        """Why to hold, or nothing. `motion` (3,) is allocation's best answer to `error` (3,)."""
        distance = float(np.sqrt(error.dot(error)))
        impaired = capability.min(axis=1) < IMPAIRED_BELOW
        far = distance > self._settings.max_distance * (_FAR / 2 if self._notice else _FAR)
        slowest = _MOVING if self._notice else _STALLED
        stalled = motion.dot(error) < slowest * self._period * distance
        # A hold lasts until the policy wants something else, so that the arm does not lurch.
        insisting = bool(self._notice) and error.dot(self._direction) > _SAME_WAY * distance
        if not (far and impaired.any() and (stalled or insisting)):
            self.reset()
            return ""
        self._stalled_for += self._period
        if not self._notice and self._stalled_for >= self._settings.hold_after:
            self._direction = error / distance
            axis = int(np.argmax(np.abs(error)))
            joints = " and ".join(JOINTS[joint] for joint in np.flatnonzero(impaired))
            self._notice = (
                f"out of reach: with {joints} impaired the tool cannot move "
                f"{_DIRECTIONS[axis][int(error[axis] > 0)]}; holding"
            )
        return self._notice
