"""A healthy twin of the arm under LIBERO's operational-space controller."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin

from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import read_yaml
from capable_ros.robot.types import Array

_EYE = np.eye(DOF)
_DAMPED = 1e-6 * np.eye(6)  # keeps the inverses finite at a singularity
_UNCOUPLED = np.kron(np.eye(2), np.ones((3, 3)))


@cache
def _figures() -> dict[str, Any]:
    figures = read_yaml(resource("config", "libero_response.yaml"))
    return {key: np.array(value, dtype=np.float64) for key, value in figures.items()}


class _Linear(NamedTuple):
    law: Array  # without its last column, which `tool` times the error and `homeward` make up
    tool: Array
    homeward: Array
    advance: Array
    bias: Array


class LiberoResponse:
    """Rigid-body dynamics with torque limits, linearised once a tick.

    A spring per axis is not enough: LIBERO's controller couples position and orientation, and
    saturates the wrist.
    """

    def __init__(self, arm: Arm, period: float) -> None:
        self._arm, self._period, self._figures = arm, period, _figures()
        self._kinematics = Kinematics(arm)
        model, figures = self._kinematics.model, self._figures
        for link, (xx, yy, zz, xy) in enumerate(figures["inertia"]):
            inertia = np.array([[xx, xy, 0], [xy, yy, 0], [0, 0, zz]])
            model.inertias[link + 1] = pin.Inertia(
                figures["mass"][link], figures["centre"][link], inertia
            )
        model.armature = figures["armature"]
        self._substeps = max(1, round(period / float(figures["timestep"])))
        self.reset(arm.home)

    def reset(self, q: Array, facing_home: bool = False) -> None:
        """Starts at rest. Until its first rotation LIBERO turns the tool to face as at home."""
        self._goal_rotation = self._kinematics.tool_state(self._arm.home if facing_home else q)[1]
        self._dq = np.zeros(DOF)
        self._move(q)

    def step(self, delta: Array) -> None:
        """Advances one tick towards a goal `delta` (m, rad) away from the present pose."""
        if delta[3:].any():
            self._goal_rotation = pin.exp3(delta[3:]) @ self.rotation
        # LIBERO's orientation error is the sine of the angle along the axis.
        error = np.concatenate([delta[:3], pin.unSkew(self._goal_rotation @ self.rotation.T)])
        step, self._dq = self._integrate(error)
        self._move(self.posture + step)

    def shift(self, twist: Array) -> None:
        """Moves the twin's tool by `twist`, for motion that the world did not allow."""
        jacobian = self._jacobian
        step = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + 1e3 * _DAMPED, twist)
        self._move(self.posture + step)

    def _move(self, q: Array) -> None:
        self._linear: _Linear | None = None
        self.posture: Array = np.minimum(np.maximum(q, self._arm.lower), self._arm.upper)
        self._dq = np.where(self.posture == q, self._dq, 0.0)
        self.position, self.rotation, self._jacobian = self._kinematics.tool_state(self.posture)

    def prepare(self) -> _Linear:
        """The part of the next step that does not depend on its goal. It is kept until then."""
        self._linear = self._linear or self._linearise()
        return self._linear

    def _linearise(self) -> _Linear:
        model, data, figures = self._kinematics.model, self._kinematics.data, self._figures
        middle = self.posture + self._dq * (self._period / 2)
        jacobian = self._kinematics.tool_state(middle)[2]
        mass = pin.crba(model, data, middle)
        bias = pin.nonLinearEffects(model, data, middle, self._dq)
        inverse_mass = np.linalg.inv(mass)
        mobility = jacobian @ inverse_mass @ jacobian.T + _DAMPED
        coupled, uncoupled = np.linalg.inv(np.array([mobility, mobility * _UNCOUPLED]))

        # torque - bias = law @ [step, dq, 1]
        tool = jacobian.T @ uncoupled
        tool_joint = tool @ jacobian
        null = mass - jacobian.T @ coupled @ jacobian
        kp, kn = float(figures["tool_gain"]), float(figures["posture_gain"])
        law = np.empty((DOF, 2 * DOF + 1))
        law[:, :DOF] = -kp * tool_joint - kn * null
        law[:, DOF:-1] = -2 * kp**0.5 * tool_joint - 2 * kn**0.5 * null
        homeward = kn * (null @ (self._arm.home - self.posture))

        # Semi-implicit Euler, as MuJoCo's: next = advance @ [step, dq, 1, torque - bias, sign(dq)]
        h = self._period / self._substeps
        advance = np.zeros((2 * DOF, 4 * DOF + 1))
        advance[DOF:, DOF : 2 * DOF] = _EYE - h * inverse_mass * figures["damping"]
        advance[DOF:, -2 * DOF : -DOF] = h * inverse_mass
        advance[DOF:, -DOF:] = -h * inverse_mass * figures["friction"]
        advance[:DOF] = h * advance[DOF:]
        advance[:DOF, :DOF] = _EYE
        return _Linear(law, tool, homeward, advance, bias)

    def _integrate(self, error: Array) -> tuple[Array, Array]:
        """The joint step and the final velocity of one tick."""
        (law, tool, homeward, advance, bias), figures = self.prepare(), self._figures
        law[:, -1] = float(figures["tool_gain"]) * (tool @ error) + homeward
        vector = np.concatenate([np.zeros(DOF), self._dq, [1.0], np.zeros(2 * DOF)])
        known, torque, direction = vector[: -2 * DOF], vector[-2 * DOF : -DOF], vector[-DOF:]
        state, velocity = vector[: 2 * DOF], vector[DOF : 2 * DOF]
        lowest, highest = -figures["torque"] - bias, figures["torque"] - bias
        for _ in range(self._substeps):
            np.minimum(np.maximum(law.dot(known), lowest), highest, out=torque)
            np.sign(velocity, out=direction)
            state[:] = advance.dot(vector)
        return state[:DOF], state[DOF:]
