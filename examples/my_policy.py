"""A policy of your own: `PYTHONPATH=examples`, then name it `my_policy:Lift`."""

import numpy as np

from capable_ros.policies.base import Observation, Policy
from capable_ros.robot.types import GRIPPER_KEEP, Array


class Lift(Policy):
    """Raises the tool by `height` metres, and then ends the episode."""

    cameras = ()  # name any, such as ("agentview", "wrist"), to find them in `observation.images`

    def __init__(self, height: float = 0.05) -> None:  # from `plugin.arguments` in the config
        self.height = height
        self.reset()

    def reset(self) -> None:
        self.goal: float | None = None

    def infer(self, observation: Observation) -> Array:
        z = observation.snapshot.position[2]
        if self.goal is None:
            self.goal = z + self.height
        # x, y, z, a rotation vector and the gripper, in the units of the config's `action` section.
        action = [0, 0, 0.1, 0, 0, 0, GRIPPER_KEEP]
        return np.tile(action, (8 if z < self.goal else 0, 1))
