"""Remembers the angles at which joints have met a stop."""

import numpy as np

from capable_ros.control.health import HEALTHY_ABOVE, STUCK_BELOW
from capable_ros.control.lead import probe_amplitude
from capable_ros.control.settings import ControllerSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array

AT_STOP = 0.1  # the share of a step that is left there
_RAMP = 0.1  # rad from a stop, over which steps shrink to nothing
_SIGNS = np.array([-1.0, 1.0])


class Stops:
    """The estimate is about a small step from where a joint is. Once that has backed off a stop,
    it is rightly estimated free, and would be run into the stop again and again.

    A stop is forgotten once the joint has passed it, or has stood at it for a whole probe and been
    estimated free.
    """

    def __init__(self, arm: Arm, settings: ControllerSettings, period: float) -> None:
        self._give = probe_amplitude(arm, settings)[:, None] / 2
        self._probe_ticks = settings.probe_period / period
        self.reset()

    def reset(self) -> None:
        self._stops = np.full((DOF, 2), np.inf)  # how far down and up, as positive numbers
        self._free_for = np.zeros((DOF, 2))
        self.known = False

    def step(self, q: Array, servo_error: Array, estimate: Array) -> Array:
        """(7, 2) the share of a step that there is room for."""
        at = _SIGNS * q[:, None]
        room = self._stops - at
        self._free_for = (
            (self._free_for + 1) * (room < AT_STOP * _RAMP) * (estimate > HEALTHY_ABOVE)
        )
        self._stops[(room < -self._give) | (self._free_for > self._probe_ticks)] = np.inf
        met = (estimate < STUCK_BELOW) & (_SIGNS * servo_error[:, None] > self._give)
        self._stops = np.where(met & (np.isinf(self._stops) | (room > _RAMP)), at, self._stops)
        self.known = bool(self._stops.min() < np.inf)
        return np.minimum(np.maximum((self._stops - at) / _RAMP, 0.0), 1.0)
