"""What stands in for a network's weights: it replays a demonstration from where the arm is."""

import time

import numpy as np

# A state's position (m), rotation (rad) and fingers (m) on one scale.
WEIGHTS = np.array([1, 1, 1, 0.02, 0.02, 0.02, 1, 1])


class Follower:
    """Given the state that a client sent, the demonstration's next eight actions.

    Between two requests a client runs four to eight of them. The state tells how many.
    """

    def __init__(self, states, actions, delay=0.0):
        self.delay, self.step = delay, None
        self.states = np.vstack([states, *[states[-1]] * 8])
        self.actions = np.vstack([actions, *[actions[-1]] * 8])
        self.last = len(states) - 1

    def __call__(self, state):
        due = time.monotonic() + self.delay
        if self.step is None:
            self.step = 0
        else:
            ahead = self.states[self.step + 4 : self.step + 9]
            nearest = np.linalg.norm((ahead - state) * WEIGHTS, axis=1).argmin()
            self.step = min(self.step + 4 + int(nearest), self.last)
        chunk = self.actions[self.step : self.step + 8].copy()
        chunk[:, :3] += 4 * (self.states[self.step] - state)[:3]
        time.sleep(max(0.0, due - time.monotonic()))
        return np.clip(chunk, -1, 1)
