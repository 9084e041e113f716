"""How far an impaired arm has tilted its tool against the policy's wish."""

import math

import numpy as np

from capable_ros.control.reliance import Plan
from capable_ros.control.settings import AllocationSettings
from capable_ros.robot.joints import REACHING
from capable_ros.robot.types import Array

_UPRIGHT = 1e-6  # rad: a smaller error has no direction
# Shares of the largest tilt: from which requests for more are dropped, and from which it is spent.
_LEAD, _SPENT = 0.33, 0.9
_MEMORY = 2.0  # s for which a request that was dropped still counts as unmet


class Tilt:
    """Anti-windup for the healthy arm's tilt, so that the error tells how far the tool has tilted.

    A policy that sees a tilt asks again and again to undo it. Were the healthy arm to obey each
    time, it would tip over the other way, and the real one would swing between the two.
    """

    def __init__(self, settings: AllocationSettings, period: float) -> None:
        self._settings, self._forget = settings, math.exp(-period / _MEMORY)
        self.reset()

    def reset(self) -> None:
        self.unmet = np.zeros(3)  # the rotation that was dropped of late
        self.room: float | None = None  # how much farther the tool may tilt, if it has begun to
        self.spent = False

    def step(self, error: Array, asked: Array, axis: Array, plan: Plan, need: float) -> Array:
        """The part of the rotation `error` (3,) to drop, where `asked` is this tick's share of it.

        `axis` is the tool's, and `need` the arm's shortfall. All vectors are in the base frame.
        """
        settings = self._settings
        if plan.capability.min() == 1.0 and not plan.impaired.any():
            self.reset()
            return self.unmet
        most = settings.max_tilt
        if plan.impaired[REACHING].any():
            # Tilt then buys a few centimetres of reach, and lowers the forearm onto what is near.
            most = min(most, settings.max_reach_tilt)
        tilt, before = (turn - axis * axis.dot(turn) for turn in (error, error - asked))
        size = max(math.hypot(*tilt), _UPRIGHT)
        excess = need * max(size - max(math.hypot(*before), _LEAD * most), 0.0)
        dropped, angle = tilt * (excess / size), size - excess
        self.unmet = self._forget * self.unmet + dropped
        self.room = max(most - angle, 0.0) if angle > _UPRIGHT else None
        self.spent = angle > _SPENT * most
        return dropped
