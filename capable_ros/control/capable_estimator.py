"""The learned estimate of `capable`."""

import numpy as np

from capable_ros.networks.capability_tokens import TOKEN_SIZE, regressors, tokens
from capable_ros.networks.checkpoint import ENCODER, Checkpoint
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Action, Array, Estimate, Snapshot, Transition


class CapableEstimator:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._shape = [1, DOF, checkpoint.part(ENCODER).network.get("width", 0)]
        inputs = {"tokens": [DOF, TOKEN_SIZE], "jacobian": [6, DOF], "state": self._shape}
        self._graph = checkpoint.graph(ENCODER, inputs)
        self.reset()

    def reset(self) -> None:
        self._state = np.zeros(self._shape, dtype=np.float32)
        self._estimate = Estimate()
        self._seen: tuple[np.ndarray, Transition] | None = None

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        last, self._seen = snapshot.last, None
        # An arm that the driver held says nothing about its joints.
        if last.trusted:
            token = tokens(last.commanded, last.realised, last.servo_error, snapshot.jacobian)
            capability, latent, weights, self._state = self._graph(
                token, snapshot.jacobian, self._state
            )
            self._estimate = Estimate(capability.astype(np.float64), latent.astype(np.float64))
            self._seen = weights, last
        return self._estimate

    def predict(self, commanded: Array) -> Array:
        if self._seen is None:
            return commanded * self._estimate.capability.mean(axis=1)
        weights, last = self._seen
        return (weights * regressors(commanded, last.realised, last.servo_error)).sum(axis=1)
