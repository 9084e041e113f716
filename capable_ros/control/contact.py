"""Tells a force on the tool from a fault of one joint, by least squares."""

import numpy as np

from capable_ros.robot.types import Array, Snapshot

_REGULAR = 1e-4 * np.eye(3)


def unexplained(snapshot: Snapshot, stiffness: Array, known: np.ndarray) -> tuple[float, float]:
    """What such a force leaves of the servos' squared torques, and what the worst joint does.

    The joints `known` to be impaired are left out: they would drown the evidence about the others.
    """
    torque = stiffness * snapshot.last.servo_error * ~known
    linear = snapshot.jacobian[:3] * ~known
    pull, squares = linear.dot(torque), torque * torque
    explained = pull.dot(np.linalg.solve(linear.dot(linear.T) + _REGULAR, pull))
    total = squares.sum()
    return float(total - explained), float(total - squares.max())
