"""What the capability encoder reads. Arrays may have leading batch axes. No torch.

Nothing in a token tells which joint it belongs to, not even its Jacobian column: a joint that
never fails in training could otherwise be learnt never to fail.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.types import Array

MOTION_SIZE, TOKEN_SIZE = 15, 19  # a token is a joint's motion, and then `classical`'s statistics
STEP_SCALE = 5e-4  # rad: steps are linear below this and logarithmic above
_FINE_SCALE = 1e-5  # rad: about the noise of a joint encoder
_QUIET = 0.1  # Nm²: smaller torques are no evidence of contact
_REGULAR = 1e-4 * np.eye(3)


class Statistics(NamedTuple):
    """What the least-squares estimator of `classical` makes of one tick."""

    gain: Array  # (7,) its estimate
    behind: Array  # (7,) rad of servo error that the arm's stiffness and lag do not explain
    missed: Array  # (7,) the part of that which it blames on the joint
    by_force: float  # Nm² of the servos' torques that a force on the tool leaves unexplained
    by_joint: float  # the same for a fault of one joint

    def columns(self) -> NDArray[np.float32]:
        """(7, ·) the end of each token. No column depends on a joint's sign."""
        columns = np.empty((TOKEN_SIZE - MOTION_SIZE, len(self.gain)), np.float32)
        columns[0] = 2 - 2 * self.gain
        columns[1:3] = np.arcsinh(np.array([self.behind, self.missed]) / STEP_SCALE) / 3
        columns[3] = (self.by_joint - self.by_force) / (self.by_joint + self.by_force + _QUIET)
        return columns.T


def tokens(
    commanded: Array, realised: Array, error: Array, jacobian: Array, statistics: np.ndarray
) -> NDArray[np.float32]:
    """(..., 7, TOKEN_SIZE) from a Transition's three joint arrays, the Jacobian (..., 6, 7) and
    `Statistics.columns`."""
    # The part of the servo error that a force on the tool could explain.
    linear = jacobian[..., :3, :]
    across = linear.swapaxes(-1, -2)
    pushed = (across @ np.linalg.solve(linear @ across + _REGULAR, linear @ error[..., None]))[
        ..., 0
    ]
    asked, missed = realised + error, commanded - realised
    signed = np.array([commanded, realised, error, asked - commanded, missed, asked, pushed])
    steps = np.arcsinh(signed / STEP_SCALE) / 3
    squares = signed * signed + STEP_SCALE**2
    shares = (realised * signed[[0, 5]] / squares[[0, 5]]).clip(-2.0, 2.0)
    fine = np.arcsinh(realised / _FINE_SCALE) / 4
    blame = squares[2] / squares[2].sum(axis=-1, keepdims=True)
    columns = np.concatenate([steps, np.abs(steps[[0, 2, 4]]), shares, [fine, np.abs(fine), blame]])
    return np.concatenate([np.moveaxis(columns, 0, -1), statistics], axis=-1, dtype=np.float32)


def regressors(next_commanded: Array, realised: Array, error: Array) -> Array:
    """(..., 7, 4) the terms that, with the network's weights, sum to a joint's next step."""
    down, up = np.minimum(next_commanded, 0.0), np.maximum(next_commanded, 0.0)
    return np.stack([down, up, realised, error], axis=-1)
