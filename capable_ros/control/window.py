"""The last steps, as the rows that the paper's networks read."""

import numpy as np

from capable_ros.networks import features
from capable_ros.networks.features import MOTION, PRESENT_SIZE, RECENT, STEP_SIZE, WINDOW
from capable_ros.networks.runtime import Floats
from capable_ros.robot.types import Action, Snapshot


class Window:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.past: Floats = np.zeros((WINDOW, STEP_SIZE), dtype=np.float32)  # oldest first
        self.now: Floats = np.zeros(PRESENT_SIZE, dtype=np.float32)
        self._expected: tuple[int, int] | None = None

    def step(self, snapshot: Snapshot, action: Action) -> None:
        # A tick that was missed, or that the driver overrode, says nothing about the joints.
        if snapshot.last.trusted and (snapshot.episode, snapshot.tick) == self._expected:
            self.past[:-1] = self.past[1:]
            self.past[-1, :PRESENT_SIZE] = self.now
            self.past[-1, PRESENT_SIZE:] = features.outcome(snapshot.last)
        self.now = features.present(snapshot, action)
        # Nor does one spent waiting for the policy, and a long wait would empty the window.
        self._expected = None if action.waiting else (snapshot.episode, snapshot.tick + 1)

    def observation(self) -> Floats:
        return features.observation(self.past[-RECENT:, MOTION], self.now)
