"""The learned estimate of `capable`."""

import math

import numpy as np

from capable_ros.control.contact import in_contact
from capable_ros.control.health import COMMANDED, HEALTHY_ABOVE, STUCK_BELOW
from capable_ros.networks.capability_tokens import TOKEN_SIZE, regressors, tokens
from capable_ros.networks.checkpoint import ENCODER, Checkpoint
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Action, Array, Estimate, Snapshot, Transition

_STILL_STUCK = 0.9 * STUCK_BELOW
_SUDDEN, _SMOOTHING = 3.0, 0.1  # an impact multiplies the servo error by that, over its mean
_CONTACT_ODDS = 0.5  # clear cases only: the network weighs contact too


class CapableEstimator:
    def __init__(self, checkpoint: Checkpoint, arm: Arm) -> None:
        self._stiffness = arm.stiffness
        self._shape = [1, DOF, checkpoint.part(ENCODER).network.get("width", 0)]
        inputs = {"tokens": [DOF, TOKEN_SIZE], "jacobian": [6, DOF], "state": self._shape}
        self._graph = checkpoint.graph(ENCODER, inputs)
        self.reset()

    def reset(self) -> None:
        self._state = np.zeros(self._shape, dtype=np.float32)
        self._estimate = Estimate()
        self._moved, self._usual_error = np.zeros(DOF), 0.0
        self._seen: tuple[np.ndarray, Transition] | None = None

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        last, self._seen = snapshot.last, None
        # An arm that the driver held says nothing about its joints.
        if last.trusted:
            token = tokens(last.commanded, last.realised, last.servo_error, snapshot.jacobian)
            capability, latent, weights, self._state = self._graph(
                token, snapshot.jacobian, self._state
            )
            checked = self._excuse(self._remember(capability, last.realised), snapshot)
            self._estimate = Estimate(checked, latent.astype(np.float64))
            self._seen = weights, last
        return self._estimate

    def _remember(self, capability: np.ndarray, realised: Array) -> Array:
        """A stuck joint stays so until it moves. The network's own memory fades within a minute."""
        before = self._estimate.capability
        stuck = before.max(axis=1) < STUCK_BELOW
        self._moved = (self._moved + realised) * stuck
        still = stuck & (np.abs(self._moved) < COMMANDED)
        return np.where(still[:, None], np.minimum(capability, _STILL_STUCK), capability).astype(
            float
        )

    def _excuse(self, capability: Array, snapshot: Snapshot) -> Array:
        """No healthy joint is doubted on an impact, which can stop one joint dead for a moment."""
        error, usual = math.hypot(*snapshot.last.servo_error), self._usual_error
        self._usual_error += _SMOOTHING * (error - usual)
        if error < _SUDDEN * usual:
            return capability
        before = self._estimate.capability
        known = before.min(axis=1) < HEALTHY_ABOVE
        falling = ~known & (capability.min(axis=1) < HEALTHY_ABOVE)
        if falling.any() and in_contact(snapshot, self._stiffness, known, _CONTACT_ODDS):
            return np.where(falling[:, None], before, capability)
        return capability

    def predict(self, commanded: Array) -> Array:
        if self._seen is None:
            return commanded * self._estimate.capability.mean(axis=1)
        weights, last = self._seen
        return (weights * regressors(commanded, last.realised, last.servo_error)).sum(axis=1)
