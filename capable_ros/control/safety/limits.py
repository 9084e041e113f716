"""The final check of every reference: joint range, joint speed and the workspace box."""

from dataclasses import replace

import numpy as np

from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.kinematics import POINTS, Kinematics
from capable_ros.robot.types import Array, JointCommand
from capable_ros.robot.workspace import Workspace

JOINT_MARGIN = 0.021  # rad: an FR3 allows no speed at its limits, and franka-rs refuses 0.02
BOX_TOLERANCE = 0.02  # m by which lag and sag may carry the measured arm past a wall
_ROUNDING = 1e-9
_HALVINGS = 8


class Limits:
    """Whatever is already past a limit may stay or come back, but not go farther."""

    def __init__(self, arm: Arm, workspace: Workspace, period: float) -> None:
        self._arm, self._period = arm, period
        self._kinematics = Kinematics(arm)
        self._corners = workspace.corners
        self.lower, self.upper = arm.lower + JOINT_MARGIN, arm.upper - JOINT_MARGIN
        self.reset(arm.home)

    def reset(self, q: Array) -> None:
        self.reference = q
        self._excess = self.excess(q)

    def step(self, command: JointCommand) -> tuple[JointCommand, str]:
        """A finite `command`, shortened if need be, and then why."""
        last, wanted = self.reference, command.position
        down, up = self._arm.velocity_bounds(last)
        lowest = np.minimum(np.maximum(self.lower, last + down * self._period), last)
        highest = np.maximum(np.minimum(self.upper, last + up * self._period), last)
        reference, notice = wanted, ""
        if (past := np.maximum(lowest - wanted, wanted - highest)).max() > _ROUNDING:
            reference = np.clip(wanted, lowest, highest)
            notice = f"{JOINTS[int(past.argmax())]} is held to its range and speed"
        excess = self.excess(reference)
        if (beyond := excess - self._excess).max() > 0:
            notice = f"held at the workspace box: {self._name(beyond, reference)}"
            reference = self._up_to_wall(last, reference)
            excess = self.excess(reference)
        self.reference, self._excess = reference, excess
        if notice:
            velocity = (reference - last) / self._period
            command = replace(command, position=reference, velocity=velocity)
        return command, notice

    def excess(self, q: Array) -> Array:
        """How far (3, 3) each of POINTS is outside the box on each axis."""
        points, (lower, upper) = self._kinematics.points(q), self._corners
        return np.maximum(np.maximum(lower - points, points - upper), 0.0)

    def outside(self, q: Array, allowed: Array | float = BOX_TOLERANCE) -> str:
        """Which point is outside the box by more than `allowed`, or nothing."""
        beyond = self.excess(q) - allowed
        return self._name(beyond, q) if beyond.max() > 0 else ""

    def _name(self, beyond: Array, q: Array) -> str:
        point, axis = np.unravel_index(beyond.argmax(), beyond.shape)
        lower, upper = (corner[axis] for corner in self._corners)
        value = self._kinematics.points(q)[point, axis]
        return (
            f"the {POINTS[point]} at {'xyz'[axis]} = {value:.3f} m, outside {lower:g} to {upper:g}"
        )

    def _up_to_wall(self, last: Array, wanted: Array) -> Array:
        for _ in range(_HALVINGS):
            middle = (last + wanted) / 2
            if (self.excess(middle) > self._excess).any():
                wanted = middle
            else:
                last = middle
        return last
