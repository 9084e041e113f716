"""What stands in for a network's weights: it replays a demonstration from where the arm is."""

import time

import numpy as np

# A state's position (m), rotation (rad) and fingers (m) on one scale.
WEIGHTS = np.array([1, 1, 1, 0.1, 0.1, 0.1, 1, 1])


class Follower:
    """Given the state that a client sent, the demonstration's next eight actions.

    It counts no requests, so it neither knows nor minds how many of a chunk were run.
    """

    def __init__(self, states, actions, delay=0.0):
        self.states, self.delay, self.step = states, delay, 0
        self.actions = np.vstack([actions, *[actions[-1]] * 20])

    def __call__(self, state):
        due = time.monotonic() + self.delay
        ahead = self.states[self.step : self.step + 9]
        distances = np.linalg.norm((ahead - state) * WEIGHTS, axis=1)
        # Where the demonstration dwells, its latest step counts.
        self.step += int(np.flatnonzero(distances <= distances.min() + 2e-4)[-1])
        chunk = self.actions[self.step : self.step + 8].copy()
        chunk[:, :3] += 4 * (self.states[self.step] - state)[:3]
        time.sleep(max(0.0, due - time.monotonic()))
        return np.clip(chunk, -1, 1)
