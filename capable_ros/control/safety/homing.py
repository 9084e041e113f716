"""The way home: a straight line in joint space, checked whole before the arm moves."""

import math

import numpy as np

from capable_ros.control.safety.limits import Limits
from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.types import Array


def way_home(limits: Limits, q: Array, home: Array, locked: Array, stride: float) -> Array:
    """References (n, 7), a tick and at most `stride` rad apart. `locked` joints stay put."""
    if (beyond := np.flatnonzero((home < limits.lower) | (home > limits.upper))).size:
        joint = beyond[0]
        raise UserError(
            f"safety.home puts {JOINTS[joint]} at {home[joint]:g} rad, "
            f"outside {limits.lower[joint]:.2f} to {limits.upper[joint]:.2f}."
        )
    way = np.where(locked, 0.0, home - q)
    ticks = max(1, math.ceil(math.pi / 2 * np.abs(way).max() / stride))
    eased = (1 - np.cos(np.linspace(0, math.pi, ticks + 1)[1:])) / 2
    path = q + eased[:, None] * way
    if where := limits.outside(path[-1], 0.0):
        raise UserError(f"home would put {where}. Change safety.home, the workspace or the locks.")
    allowed = limits.excess(q)
    for reference in path:
        if where := limits.outside(reference, allowed):
            raise UserError(f"the way home would put {where}. Guide the arm nearer by hand.")
        allowed = limits.excess(reference)
    return path
