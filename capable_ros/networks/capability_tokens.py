"""What the capability encoder reads. Arrays may have leading batch axes. No torch.

Nothing in a token tells which joint it belongs to, not even its Jacobian column: a joint that
never fails in training could otherwise be learnt never to fail.
"""

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.types import Array

TOKEN_SIZE = 15
STEP_SCALE = 5e-4  # rad: steps are linear below this and logarithmic above
_FINE_SCALE = 1e-5  # rad: about the noise of a joint encoder
_REGULAR = 1e-4 * np.eye(3)


def tokens(commanded: Array, realised: Array, error: Array, jacobian: Array) -> NDArray[np.float32]:
    """(..., 7, TOKEN_SIZE) from a Transition's three joint arrays and the Jacobian (..., 6, 7)."""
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
    return np.moveaxis(columns, 0, -1).astype(np.float32, order="C")


def regressors(next_commanded: Array, realised: Array, error: Array) -> Array:
    """(..., 7, 4) the terms that, with the network's weights, sum to a joint's next step."""
    down, up = np.minimum(next_commanded, 0.0), np.maximum(next_commanded, 0.0)
    return np.stack([down, up, realised, error], axis=-1)
