"""Allocation: the joint step that best realises the tool's motion on what the arm can still do."""

import daqp
import numpy as np

from capable_ros.control.settings import AllocationSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import POINTS, Kinematics
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array
from capable_ros.robot.workspace import Workspace

_APPROACH = 0.25  # share of the distance to a limit that one tick may cover
_NEAR_WALL = 0.15  # m: farther walls cannot bind within a tick
_NO_ROWS = np.zeros((0, DOF))
_SIGNS = np.array([[-1.0], [1.0]])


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
        heaviness = (arm.torque / arm.torque.max()) ** 2
        self._pull = settings.posture_weight * heaviness
        self._effort = settings.step_weight * heaviness + self._pull
        # Limits come in pairs (2, ...): how far down, and how far up, as positive numbers.
        self._ends = np.array([-arm.lower, arm.upper]) - settings.joint_margin
        lower, upper = config.get(Workspace).corners
        self._walls = np.tile([-lower, upper], len(POINTS)) - settings.box_margin
        self._walls[0, [2, 5]] -= settings.clearance

    def step(
        self,
        q: Array,
        jacobian: Array,
        error: Array,
        posture: Array,
        capability: Array,
        pace: float,
    ) -> Array:
        """`jacobian` (6, 7) and `error` (6,) are in the tool's frame: yaw is their last row.

        No joint steps farther than `pace`.
        """
        settings, pull = self._settings, self._weights * error
        gradient = self._pull * (q - posture) - pull.dot(jacobian)
        hessian = (jacobian.T * self._weights).dot(jacobian)
        # A joint blocked one way costs nothing the other way, where its bound does the work.
        lost = 1.0 - np.maximum(capability[:, 0], capability[:, 1])
        damping = settings.error_damping * pull.dot(error)
        hessian.ravel()[:: DOF + 1] += (
            self._effort + settings.impaired_weight * lost * lost + damping
        )
        rows, room = _NO_ROWS, self.joint_room(q, capability, pace)
        gaps = self._walls - _SIGNS * self._kinematics.points(q).ravel()
        if gaps.min() < _NEAR_WALL:
            near = gaps.min(axis=0) < _NEAR_WALL
            rows = self._kinematics.points_and_jacobians(q)[1].reshape(-1, DOF)[near]
            room = np.hstack([room, np.maximum(_APPROACH * gaps[:, near], 0.0)])
        step, _, solved, _ = daqp.solve(hessian, gradient, rows, room[1], -room[0])
        # Standing still is always feasible, so only a numerical failure ends here.
        return step if solved == 1 else np.zeros(DOF)

    def joint_room(self, q: Array, capability: Array, pace: float) -> Array:
        """(2, 7) the largest step down and up. A joint past a limit may stay, but go no farther."""
        speeds = np.abs(self._arm.velocity_bounds(q))
        fastest = np.minimum(speeds * (self._settings.speed * self._period), pace) * capability.T
        return np.maximum(np.minimum(fastest, _APPROACH * (self._ends - _SIGNS * q)), 0.0)
