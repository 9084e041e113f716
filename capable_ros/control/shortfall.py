"""Whether the joints that still work can make every motion of the tool."""

import numpy as np

from capable_ros.control.health import impaired_joints
from capable_ros.robot.types import Array

_ENOUGH = 0.15  # joint1 and joint3, which can stand in for each other, keep more than this
_REGULAR = 1e-9 * np.eye(5)


def shortfall(jacobian: Array, rotation: Array, capability: Array) -> float:
    """From 0, if allocation can restore the tool's position and tilt, to 1, if some motion is lost.

    It grows as the worst direction's mobility, relative to the healthy arm's, falls to nothing.
    """
    impaired = impaired_joints(capability)
    if not impaired.any():
        return 0.0
    rows = np.concatenate([jacobian[:3], rotation[:, :2].T.dot(jacobian[3:])])
    lost = rows[:, impaired]
    shares = lost.T.dot(np.linalg.solve(rows.dot(rows.T) + _REGULAR, lost))
    kept = 1.0 - (shares.item() if shares.size == 1 else np.linalg.eigvalsh(shares)[-1])
    return min(max(1.0 - kept / _ENOUGH, 0.0), 1.0)
