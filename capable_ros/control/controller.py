"""The stage that turns an action into a joint reference."""

from typing import ClassVar

import daqp
import numpy as np
from pydantic import Field

from capable_ros.control.reference import base_delta, make_response
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import Kinematics, pose_difference
from capable_ros.robot.settings import Config, Settings
from capable_ros.robot.types import Action, Array, Estimate, JointCommand, Snapshot


class ControllerSettings(Settings):
    section: ClassVar[str] = "controller"

    lead_torque: float = Field(
        gt=0,
        le=1,
        description="Share of a joint's torque limit that the reference's lead may cause.",
    )
    servo_lag: float = Field(ge=0, le=0.5, description="How far the arm trails its reference, s.")


class Controller:
    def __init__(self, arm: Arm, config: Config) -> None:
        self._arm, self._space = arm, config.get(ActionSpace)
        self._settings = config.get(ControllerSettings)
        self._kinematics = Kinematics(arm)
        self._response = make_response(arm, self._space)
        self._lead = self._settings.lead_torque * np.maximum(arm.torque, 40) / arm.stiffness
        self.reset()

    def reset(self) -> None:
        """Drops every target: the next step starts from the measured arm, at rest."""
        self._reference: Array | None = None
        self._step = np.zeros(DOF)

    def step(self, snapshot: Snapshot, action: Action, estimate: Estimate) -> JointCommand:
        arm, period, q = self._arm, self._space.period, snapshot.q
        if self._reference is None:
            self._reference = q
            self._response.reset(q)
        c = estimate.capability
        able = c.min(axis=1)
        lead = self._lead + np.abs(self._step) * self._settings.servo_lag / period
        kept = np.clip(self._reference - q, -lead, lead)
        dropped = self._reference - q - kept
        if dropped.any():
            self._response.shift(-snapshot.jacobian @ (dropped * able))
        start = q + kept * able
        self._response.step(base_delta(action.executed, self._space, snapshot.rotation))
        position, rotation, jacobian = self._kinematics.tool_state(start)
        error = pose_difference(
            self._response.position, self._response.rotation, position, rotation
        )
        weight = np.array([1, 1, 1, 0.01, 0.01, 0.002])
        hessian = jacobian.T * weight @ jacobian + np.diag(1e-5 + 1e-2 * (1 - able) ** 2)
        gradient = -(jacobian.T * weight) @ error - 2e-6 * (self._response.posture - start)
        down, up = arm.velocity_bounds(start)
        lower = np.minimum(np.maximum(0.9 * down * period * c[:, 0], arm.lower + 0.02 - start), 0)
        upper = np.maximum(np.minimum(0.9 * up * period * c[:, 1], arm.upper - 0.02 - start), 0)
        self._step = daqp.solve(hessian, gradient, np.zeros((0, DOF)), upper, lower)[0]
        self._reference = start + self._step
        return JointCommand(self._reference, self._step / period, float(action.executed[6]))
