"""The learned estimate of `capable`."""

import math

import numpy as np

from capable_ros.control.classical import Availability
from capable_ros.control.contact import unexplained
from capable_ros.control.health import COMMANDED, HEALTHY_ABOVE, STUCK_BELOW
from capable_ros.networks.capability_tokens import MOTION_SIZE, TOKEN_SIZE, regressors, tokens
from capable_ros.networks.checkpoint import ENCODER, Checkpoint
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, Array, Estimate, Snapshot, Transition

_STILL_STUCK = 0.9 * STUCK_BELOW
_SUDDEN, _SMOOTHING = 3.0, 0.1  # an impact multiplies the servo error by that, over its mean
_CONTACT_ODDS = 0.5  # clear cases only: the network weighs contact too


class CapableEstimator:
    def __init__(self, checkpoint: Checkpoint, arm: Arm, config: Config) -> None:
        self._stiffness, network = arm.stiffness, checkpoint.part(ENCODER).network
        # The statistics keep the settings of training. An encoder without any reads motion alone.
        trained = network.get("statistics")
        self._classical = Availability(arm, config.override({"classical": trained}))
        self._size = TOKEN_SIZE if trained else MOTION_SIZE
        self._shape = [1, DOF, network.get("width", 0)]
        inputs = {"tokens": [DOF, self._size], "jacobian": [6, DOF], "state": self._shape}
        self._graph = checkpoint.graph(ENCODER, inputs)
        self.reset()

    def reset(self) -> None:
        self._classical.reset()
        self._state = np.zeros(self._shape, dtype=np.float32)
        self._estimate = Estimate()
        self._moved, self._usual_error = np.zeros(DOF), 0.0
        self._seen: tuple[np.ndarray, Transition] | None = None

    def step(self, snapshot: Snapshot, action: Action) -> Estimate:
        last, self._seen = snapshot.last, None
        # An arm that the driver held says nothing about its joints.
        if last.trusted:
            motion = last.commanded, last.realised, last.servo_error, snapshot.jacobian
            token = tokens(*motion, self._classical.adapt(snapshot).columns())
            capability, latent, weights, self._state = self._graph(
                token[:, : self._size], snapshot.jacobian, self._state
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
        if falling.any():
            by_force, by_joint = unexplained(snapshot, self._stiffness, known)
            if by_force < _CONTACT_ODDS * by_joint:
                return np.where(falling[:, None], before, capability)
        return capability

    def predict(self, commanded: Array) -> Array:
        if self._seen is None:
            return commanded * self._estimate.capability.mean(axis=1)
        weights, last = self._seen
        return (weights * regressors(commanded, last.realised, last.servo_error)).sum(axis=1)
