"""Runs a cloned network."""

from pathlib import Path

import numpy as np

from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.cloned.features import Features, shapes
from capable_ros.robot.resources import resource
from capable_ros.robot.types import GRIPPER_CLOSE, GRIPPER_OPEN, Array

NAME, PART = "cloned", "policy"


class ClonedPolicy(Policy):
    """Stands in for a VLA. Each chunk depends on its observation alone."""

    reads_scene = True

    def __init__(self, folder: Path | None = None) -> None:
        checkpoint = Checkpoint.open(folder or resource("models", NAME), NAME)
        vocabulary = checkpoint.part(PART).network["vocabulary"]
        self._features = Features(vocabulary)
        self._graph = checkpoint.graph(PART, shapes(vocabulary))

    def infer(self, observation: Observation) -> Array:
        chunk = self._graph(*self._features(observation).values())[0].astype(np.float64)
        chunk[:, 6] = np.where(chunk[:, 6] > 0, GRIPPER_CLOSE, GRIPPER_OPEN)
        return chunk.clip(-1.0, 1.0)
