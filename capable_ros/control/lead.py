"""How far each joint's reference may lead the measured arm, and the probe of an impaired joint."""

import math

import numpy as np

from capable_ros.control.health import IMPAIRED_BELOW
from capable_ros.control.settings import ControllerSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array

_WRIST_SHARE = 0.3  # of the yield torque, since the wrist is weaker and its levers are shorter
_PROBE_RANGE = (0.002, 0.03)  # rad: above sensor noise, and small enough to disturb nothing
_MEMORY = 0.5  # s for which motion that was given up can still be won back


def probe_amplitude(arm: Arm, settings: ControllerSettings) -> Array:
    """(7,) in rad."""
    amplitude = np.clip(settings.probe_torque * arm.torque / arm.stiffness, *_PROBE_RANGE)
    return amplitude * (settings.probe_torque > 0)


class Lead:
    """Per-joint anti-windup.

    A reference that runs free winds up in contact, and one reset every tick turns servo lag into
    drift. So it gives way only past a lead that lag and a set torque explain.
    """

    def __init__(self, arm: Arm, settings: ControllerSettings, period: float) -> None:
        self._settings, self._period = settings, period
        share = np.maximum(arm.torque / arm.torque.max(), _WRIST_SHARE)
        self._allowed = settings.yield_torque * share / arm.stiffness
        self._amplitude = probe_amplitude(arm, settings)
        self._saturating = arm.torque / arm.stiffness
        self._forget = math.exp(-period / _MEMORY)
        self._fade = math.exp(-period / max(settings.servo_lag, 1e-9))
        self.reset()

    def reset(self) -> None:
        self._given_up = np.zeros(DOF)
        self._slack = np.zeros(DOF)
        self._probe = np.zeros(DOF)
        self._speed = np.zeros(DOF)
        self._time = 0.0

    def step(
        self, lead: Array, velocity: Array, realised: Array, capability: Array, doubted: np.ndarray
    ) -> tuple[Array, Array, Array]:
        """From the reference's `lead` and `velocity` and the joints' last step, three (7,) arrays:

        the lead to keep, probe included; the step that the joint will make anyway; and the
        motion that the task loses, which is negative where a fault's loss is won back. That is
        done in the directions (7, 2) that are `doubted`.
        """
        lead = lead - self._probe
        # A weak joint that moves is not jammed, so it may have more of its servo's torque: to get
        # through friction, or to brake if it is limp and drifts when its neighbours move.
        weakness = 1.0 - np.maximum(capability[:, 0], capability[:, 1])
        slack = self._slack * self._forget + np.abs(realised)
        self._slack = np.minimum(slack, weakness * self._saturating)
        extra = np.minimum(np.maximum(lead, -self._slack), self._slack)
        drifting = (realised * lead < 0) & (weakness > 0)
        coming = np.where(drifting, realised, extra * (1.0 - weakness))
        lead = lead - extra
        able = np.where(lead > 0, capability[:, 1], capability[:, 0])
        self._speed = np.maximum(np.abs(velocity), self._speed * self._fade)
        allowed = self._allowed + self._speed * self._settings.servo_lag
        excess = lead - np.minimum(np.maximum(lead, -allowed), allowed)
        # An impaired joint gives way at once, so that nothing leans on it.
        rate = 1.0 - able * (1.0 - self._settings.yield_rate)
        kept = lead - rate * excess
        slight = np.minimum(
            np.maximum(kept * np.where(able, 1.0, 0.5), -self._amplitude), self._amplitude
        )
        kept = np.where(able < IMPAIRED_BELOW, slight, kept)

        # What a healthy joint gives up was blocked by the world. Until a fault is recognised it
        # looks the same, so that loss is remembered, and handed to the other joints afterwards.
        lost = able * (lead - kept)
        owed = self._given_up * self._forget + lost
        won_back = owed * np.where(owed > 0, doubted[:, 1], doubted[:, 0])
        self._given_up = owed - won_back

        # Probing both ways tells a lock from a new limit, and shows when either has gone.
        self._time += self._period
        wave = math.sin(2 * math.pi * self._time / self._settings.probe_period)
        self._probe = self._amplitude * (wave * (capability.min(axis=1) < 1.0))
        return kept + extra + self._probe, able * kept + coming, lost - won_back
