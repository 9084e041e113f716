"""Allocation: the joint step that best realises the tool's motion on what the arm can still do."""

import math

import daqp
import numpy as np
import pinocchio as pin

from capable_ros.control.settings import AllocationSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import POINTS, Kinematics
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array
from capable_ros.robot.workspace import Workspace

_APPROACH = 0.25  # share of the distance to a limit that one tick may cover
_NEAR_WALL = 0.15  # m: farther walls cannot bind within a tick
_STRAIGHT = 0.35  # rad: how near to π joint6 lines up the axes of joint5 and joint7
_NO_ROWS = np.zeros((0, DOF))
_SIGNS = np.array([[-1.0], [1.0]])


def tool_error(
    jacobian: Array, rotation: Array, distance: Array, target: Array, angle_cap: float
) -> tuple[Array, Array]:
    """The Jacobian (6, 7) and the error (6,) in the frame of a tool at `rotation`, which is to move
    by `distance` and to turn to `target`. The error's angles are tilt (x, y) and yaw."""
    # Split, because a yaw that is given up would otherwise leak into the tilt.
    relative = rotation.T @ target
    _, _, z, w = pin.Quaternion(relative).coeffs().tolist()
    yaw = 2 * math.atan2(z if w > 0 else -z, abs(w))
    sine = math.hypot(relative[0, 2], relative[1, 2])
    tilt = min(math.atan2(sine, relative[2, 2]), angle_cap) / max(sine, 1e-12)
    turn = [-relative[1, 2] * tilt, relative[0, 2] * tilt, max(-angle_cap, min(yaw, angle_cap))]
    local = (rotation.T @ jacobian.reshape(2, 3, DOF)).reshape(6, DOF)
    return local, np.concatenate([distance.dot(rotation), turn])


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
        self._follow = settings.scout_weight * heaviness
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
        swing: Array | None = None,
        tilt_room: float | None = None,
    ) -> Array:
        """`jacobian` and `error` are those of `tool_error`. No joint steps farther than `pace`.

        The step takes a share of the `swing` that looking ahead calls for. `tilt_room` is how much
        farther it may tilt the tool against the policy's wish.
        """
        settings, pull = self._settings, self._weights * error
        gradient = self._pull * (q - posture) - pull.dot(jacobian)
        hessian = (jacobian.T * self._weights).dot(jacobian)
        # A joint blocked one way costs nothing the other way, where its bound does the work.
        lost = 1.0 - np.maximum(capability[:, 0], capability[:, 1])
        damping = settings.error_damping * pull.dot(error)
        effort = self._effort + settings.impaired_weight * lost * lost + damping
        if capability.min() < 1.0:
            # With the wrist straight, joint5 and joint7 would wind each other up to their limits.
            straight = math.exp(-(((q[5] - math.pi) / _STRAIGHT) ** 2))
            effort[4] += settings.wrist_weight * straight * capability[6].min()
        hessian.ravel()[:: DOF + 1] += effort
        if swing is not None:
            # Only the part of it that leaves the tool alone.
            gradient -= self._follow * np.linalg.solve(hessian, effort * swing)
        rows, room = _NO_ROWS, self.joint_room(q, capability, pace)
        gaps = self._walls - _SIGNS * self._kinematics.points(q).ravel()
        if gaps.min() < _NEAR_WALL:
            near = gaps.min(axis=0) < _NEAR_WALL
            rows = self._kinematics.points_and_jacobians(q)[1].reshape(-1, DOF)[near]
            room = np.hstack([room, np.maximum(_APPROACH * gaps[:, near], 0.0)])
        if tilt_room is not None:
            towards = error[3:5].dot(jacobian[3:5]) / math.hypot(error[3], error[4])
            left = _APPROACH * tilt_room
            rows, room = np.vstack([rows, towards]), np.hstack([room, [[left], [math.pi]]])
        step, _, solved, _ = daqp.solve(hessian, gradient, rows, room[1], -room[0])
        # Standing still is always feasible, so only a numerical failure ends here.
        return step if solved == 1 else np.zeros(DOF)

    def joint_room(self, q: Array, capability: Array, pace: float) -> Array:
        """(2, 7) the largest step down and up. A joint past a limit may stay, but go no farther."""
        speeds = np.abs(self._arm.velocity_bounds(q))
        fastest = np.minimum(speeds * (self._settings.speed * self._period), pace) * capability.T
        return np.maximum(np.minimum(fastest, _APPROACH * (self._ends - _SIGNS * q)), 0.0)
