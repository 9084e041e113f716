"""How far an impaired arm has tilted its tool against the policy's wish."""

import math

import numpy as np

from capable_ros.control.settings import AllocationSettings
from capable_ros.robot.types import Array

_UPRIGHT = 1e-6  # rad: a smaller error has no direction
_SPENT = 0.9


class Tilt:
    """The error does not tell: a policy that sees a small tilt asks again and again to undo it,
    until the healthy arm is as far ahead as it may get. So this adds up the arm's own steps."""

    def __init__(self, settings: AllocationSettings) -> None:
        self._settings = settings
        self.reset()

    def reset(self) -> None:
        self._angle, self._wish = 0.0, np.zeros(2)

    @property
    def spent(self) -> bool:
        return self._angle > _SPENT * self._settings.max_tilt

    def owed(self, error: Array, impaired: bool) -> float:
        """The angle, given this tick's error (6,) in the tool's frame."""
        size = math.hypot(error[3], error[4])
        if not impaired or size < _UPRIGHT:
            self.reset()
            return 0.0
        self._wish = error[3:5] / size
        if not math.isclose(size, self._settings.angle_cap):
            self._angle = min(self._angle, size)
        return self._angle

    def add(self, motion: Array) -> None:
        """Counts the tool's step (6,)."""
        self._angle = max(self._angle - self._wish.dot(motion[3:5]), 0.0)
