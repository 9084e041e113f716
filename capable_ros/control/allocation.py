"""Allocation: the joint step that best realises the tool's motion on what the arm can still do."""

import daqp
import numpy as np

from capable_ros.control.settings import AllocationSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array
from capable_ros.robot.workspace import Workspace

_APPROACH = 0.25  # share of the distance to a limit that one tick may cover
_NEAR_WALL = 0.15  # m: farther walls cannot bind within a tick
_NO_ROWS = np.zeros((0, DOF))


class Allocation:
    """Solves, for the step d,

        min |J d - error|²_W + |d|²_R + w |q + d - posture|²

    inside joint, velocity and workspace limits. Capability raises R and shrinks the bounds in its
    direction. It is never inverted, so a poor estimate cannot amplify a command.
    """

    def __init__(self, arm: Arm, config: Config, period: float) -> None:
        self._arm, self._period = arm, period
        self._settings = settings = config.get(AllocationSettings)
        self._kinematics = Kinematics(arm)
        self._weights = np.array(
            [1, 1, 1, settings.tilt_weight, settings.tilt_weight, settings.yaw_weight]
        )
        # The wrist is light, so its motion costs little. Swinging the whole arm does.
        self._heaviness = (arm.torque / arm.torque.max()) ** 2
        self._lower = arm.lower + settings.joint_margin
        self._upper = arm.upper - settings.joint_margin
        lower, upper = config.get(Workspace).corners
        self._box_lower = np.tile(lower + settings.box_margin, (3, 1))
        self._box_lower[:2, 2] += settings.clearance
        self._box_upper = upper - settings.box_margin

    def step(
        self,
        q: Array,
        jacobian: Array,
        error: Array,
        posture: Array,
        capability: Array,
        pace: float,
    ) -> Array:
        """`jacobian` (6, 7) and `error` (6,) are in the tool's frame: yaw is their last row."""
        settings = self._settings
        weighted = jacobian.T * self._weights
        gradient = -weighted.dot(error) - settings.posture_weight * self._heaviness * (posture - q)
        # A joint blocked one way costs nothing the other way, where its bound does the work.
        lost = 1.0 - capability.max(axis=1)
        damping = settings.error_damping * self._weights.dot(error * error)
        hessian = weighted.dot(jacobian)
        hessian.flat[:: DOF + 1] += (
            (settings.step_weight + settings.posture_weight) * self._heaviness + damping
        ) + settings.impaired_weight * lost * lost
        rows, lower, upper = self._constraints(q, capability, pace)
        step, _, solved, _ = daqp.solve(hessian, gradient, rows, upper, lower)
        # Standing still is always feasible, so only a numerical failure ends here.
        return step if solved == 1 else np.zeros(DOF)

    def joint_bounds(self, q: Array, capability: Array, pace: float) -> tuple[Array, Array]:
        down, up = self._arm.velocity_bounds(q)
        scale = self._settings.speed * self._period
        down, up = np.maximum(down * scale, -pace), np.minimum(up * scale, pace)
        lower = np.maximum(down * capability[:, 0], _APPROACH * (self._lower - q))
        upper = np.minimum(up * capability[:, 1], _APPROACH * (self._upper - q))
        return lower, upper

    def _constraints(self, q: Array, capability: Array, pace: float) -> tuple[Array, Array, Array]:
        """Rows for the walls that are near, and the bounds on the joints and then on those rows."""
        lower, upper = self.joint_bounds(q, capability, pace)
        rows = _NO_ROWS
        points = self._kinematics.points(q)
        below, above = self._box_lower - points, self._box_upper - points
        near = np.minimum(-below, above) < _NEAR_WALL
        if near.any():
            rows = self._kinematics.points_and_jacobians(q)[1][near]
            lower = np.concatenate([lower, _APPROACH * below[near]])
            upper = np.concatenate([upper, _APPROACH * above[near]])
        # Whatever is already past a limit may stay, but not go farther.
        return rows, np.minimum(lower, 0.0), np.maximum(upper, 0.0)
