"""The paper's software lock."""

from dataclasses import replace

import numpy as np

from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array, JointCommand

RELEASE_SPEED = 0.05  # rad/s at which a released joint catches up with its command


class LockInjector:
    """Holds chosen joints at the reference that they had when locked."""

    def __init__(self, period: float) -> None:
        self._period = period
        self.locked = np.zeros(DOF, dtype=bool)
        self.reset()

    def reset(self) -> None:
        """Forgets the reference, for an arm that was moved by other means. Locks stay."""
        self._reference: Array | None = None
        self._catching_up = np.zeros(DOF, dtype=bool)

    def set_locked(self, joint: int, locked: bool) -> None:
        self.locked[joint] = locked

    def step(self, command: JointCommand) -> JointCommand:
        if not (self.locked.any() or self._catching_up.any()):
            self._reference = command.position
            return command
        step = command.velocity * self._period
        before = command.position - step if self._reference is None else self._reference
        # The command leads a held joint. Closing that gap at once would be a jump.
        gap = command.position - before
        creep = RELEASE_SPEED * self._period
        eased = np.clip(gap, np.minimum(step, 0.0) - creep, np.maximum(step, 0.0) + creep)
        self._catching_up = self.locked | (self._catching_up & (eased != gap))
        # Commanding the held angle, rather than resisting motion, keeps Franka's reflexes quiet.
        own_step = np.where(self.locked, 0.0, eased)
        self._reference = np.where(self._catching_up, before + own_step, command.position)
        velocity = np.where(self._catching_up, own_step / self._period, command.velocity)
        return replace(command, position=self._reference, velocity=velocity)
