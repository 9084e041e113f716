"""A user's policy that has gone wrong."""

import numpy as np

from capable_ros.policies.base import Policy


class NanPolicy(Policy):
    def infer(self, observation):
        chunk = np.full((8, 7), 0.5)
        chunk[5, 2] = np.nan
        return chunk
