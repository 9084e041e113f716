"""The estimator of `paper` and `global_history`: a latent from the last 16 steps."""

import numpy as np

from capable_ros.control.window import Window
from capable_ros.networks.runtime import Network
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Action, Array, Estimate, Snapshot


class WindowEstimator:
    """Leaves every capability at 1: these methods recover through the residual alone."""

    def __init__(self, encoder: Network) -> None:
        self._encoder, self._window = encoder, Window()
        self.reset()

    def reset(self) -> None:
        self._window.reset()
        self._joint_step = np.zeros(DOF)

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        self._window.step(snapshot, action)
        latent, joint_step = self._encoder(self._window.past, self._window.now)
        self._joint_step = joint_step.astype(np.float64)
        return Estimate(latent=latent.astype(np.float64))

    def predict(self, commanded: Array) -> Array:
        """The paper's decoder reads the policy's action, not the joint command."""
        return self._joint_step
