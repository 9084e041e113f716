"""From capability over time to impairments, and to words that an operator can act on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.types import Array

IMPAIRED_BELOW = 0.5
HEALTHY_ABOVE = 0.8
STUCK_BELOW = 0.15
CONFIRM_TICKS = 2  # in a row, before an impairment is reported
COMMANDED = 1e-3  # rad between a joint and its reference, from which it counts as told to move


def impaired_joints(capability: Array) -> NDArray[np.bool_]:
    """Which joints (7,) are impaired in either direction, by this tick's estimate alone."""
    return capability.min(axis=1) < IMPAIRED_BELOW


@dataclass
class Impairment:
    joint: int
    start: float  # when it was reported, in the caller's unit of time
    end: float | None  # None while it lasts
    capability: float  # the lowest seen, in either direction


class HealthMonitor:
    """The one definition of an impairment, for diagnostics, evaluation and bags."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.impairments: list[Impairment] = []
        self._open: dict[int, Impairment] = {}
        self._low_ticks = [0] * DOF

    def step(self, time: float, capability: Array) -> None:
        for joint, worst in enumerate(capability.min(axis=1).tolist()):
            self._low_ticks[joint] = self._low_ticks[joint] + 1 if worst < IMPAIRED_BELOW else 0
            if impairment := self._open.get(joint):
                impairment.capability = min(impairment.capability, worst)
                if worst > HEALTHY_ABOVE:
                    self._open.pop(joint).end = time
            elif self._low_ticks[joint] >= CONFIRM_TICKS:
                self._open[joint] = Impairment(joint, time, None, worst)
                self.impairments.append(self._open[joint])

    def impaired(self, joint: int) -> bool:
        return joint in self._open

    def kind(self, joint: int, capability: Array) -> str:
        """One joint's state: healthy, stuck, weak, or the direction in which it is blocked."""
        down, up = capability[joint]
        if not self.impaired(joint):
            return "healthy"
        if max(down, up) < STUCK_BELOW:
            return "stuck"
        if max(down, up) > HEALTHY_ABOVE and min(down, up) < IMPAIRED_BELOW:
            return "negative" if down < up else "positive"
        return "weak"

    def describe(self, joint: int, capability: Array) -> str:
        """One joint's state, and what to do about it."""
        name, kind = JOINTS[joint], self.kind(joint, capability)
        if kind == "healthy":
            return f"{name} follows its commands"
        if kind == "stuck":
            return f"{name} does not move: check its brake, its drive and for an obstruction"
        if kind == "weak":
            share = capability[joint].min()
            return f"{name} makes {share:.0%} of each step: check for friction or a weak drive"
        return f"{name} is blocked in its {kind} direction: check for an obstruction or a cable"
