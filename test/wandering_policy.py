"""A policy that samples its actions from numpy's global generator, for two chunks."""

import numpy as np


class Wandering:
    def infer(self, observation):
        chunk = np.random.normal(0, 0.7, (8, 7))
        return chunk if observation.snapshot.tick < 16 else chunk[:0]
