"""Tells a force on the tool from a fault of one joint, by least squares."""

import numpy as np

from capable_ros.robot.types import Array, Snapshot

_REGULAR = 1e-4 * np.eye(3)


def in_contact(snapshot: Snapshot, stiffness: Array, known: np.ndarray, odds: float) -> bool:
    """Whether such a force explains the servos' torques better than any one joint does.

    It may leave `odds` times as much unexplained. The joints `known` to be impaired are left out,
    since they would drown the evidence about the others.
    """
    torque = stiffness * snapshot.last.servo_error * ~known
    linear = snapshot.jacobian[:3] * ~known
    pull, squares = linear.dot(torque), torque * torque
    explained = pull.dot(np.linalg.solve(linear.dot(linear.T) + _REGULAR, pull))
    total = squares.sum()
    return bool(total - explained < odds * (total - squares.max()))
