"""What the policy expects of an action: a linear model of LIBERO's controller on a healthy arm."""

from functools import cache

import numpy as np

from capable_ros.policies.scripted.hand import about_vertical
from capable_ros.robot.types import Array

SCALE = np.repeat([0.05, 0.5], 3)  # m and rad for an action of 1
_STIFFNESS = 150.0  # 1/s², critically damped
_TIMESTEP, _SUBSTEPS = 0.002, 25
# The controller's pull along one axis also accelerates the tool about another, and the reverse.
# These shares are typical of a tool that points down, straight ahead of the base.
_COUPLING = np.array(
    [
        [1.0, 0.0, 0.0, 0.0, -0.25, 0.0],
        [0.0, 1.0, 0.0, 0.35, 0.0, 0.1],
        [0.0, 0.0, 1.0, 0.0, -0.17, 0.0],
        [0.0, 0.9, 0.0, 1.0, 0.0, 0.0],
        [-2.8, 0.0, -0.1, 0.0, 1.0, 0.0],
        [0.0, 0.8, 0.0, 0.0, 0.0, 1.0],
    ]
)


def response(bearing: float) -> Array:
    """The matrix (12, 12) from [delta, twist] to one tick's [step, twist], at a bearing in rad."""
    frame = np.kron(np.eye(4), about_vertical(bearing))
    return frame @ _straight_ahead() @ frame.T


@cache
def _straight_ahead() -> Array:
    # The state is [step, twist, delta].
    acceleration = np.kron([-_STIFFNESS, -2 * _STIFFNESS**0.5, _STIFFNESS], _COUPLING)
    advance = np.eye(18)
    advance[6:12] += _TIMESTEP * acceleration
    advance[:6] += _TIMESTEP * advance[6:12]
    tick = np.linalg.matrix_power(advance, _SUBSTEPS)[:12]
    return np.hstack([tick[:, 12:], tick[:, 6:12]])
