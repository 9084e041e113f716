"""The stage that turns an action into a joint reference."""

import math

import numpy as np

from capable_ros.control.allocation import Allocation, tool_error
from capable_ros.control.lead import Lead
from capable_ros.control.look_ahead import LookAhead
from capable_ros.control.out_of_reach import Attempt, OutOfReach
from capable_ros.control.reference import base_delta, make_response
from capable_ros.control.reliance import Plan, Reliance, keep_pace
from capable_ros.control.settings import AllocationSettings, ControllerSettings
from capable_ros.control.shortfall import shortfall
from capable_ros.control.tilt import Tilt
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import Kinematics, pose_difference
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, Array, Estimate, JointCommand, Snapshot

# Joint motion that a tool motion may take, away from singularities.
_RAD_PER_METRE, _RAD_PER_RAD = 6.0, 2.0


class Controller:
    """Follows the healthy arm's motion with the joints that still work. Every method uses it."""

    def __init__(self, arm: Arm, config: Config, allocation: type[Allocation] = Allocation) -> None:
        self._arm, self._space = arm, config.get(ActionSpace)
        self._settings = config.get(ControllerSettings)
        self._angle_cap = config.get(AllocationSettings).angle_cap
        period = self._space.period
        self._kinematics = Kinematics(arm)
        self._response = make_response(arm, self._space)
        self._lead = Lead(arm, self._settings, period)
        self._reliance = Reliance(arm, self._settings, period)
        self._allocation = allocation(arm, config, period)
        self._look_ahead = LookAhead(arm, config, period)
        self._tilt = Tilt(config.get(AllocationSettings), period)
        self._reach = OutOfReach(self._settings, period)
        self.reset()

    def reset(self) -> None:
        """Drops every target: the next step starts from the measured arm, at rest."""
        self._command: JointCommand | None = None
        self._lead.reset()
        self._reliance.reset()
        self._look_ahead.reset()
        self._reach.reset()
        self._tilt.reset()

    def step(self, snapshot: Snapshot, action: Action, estimate: Estimate) -> JointCommand:
        q, response = snapshot.q, self._response
        if self._command is None:
            response.reset(q)
        last = self._command or JointCommand(q, np.zeros(DOF), 0.0)
        plan = self._reliance.step(snapshot, estimate.capability)
        capability = plan.capability
        lead, made_good, lost = self._lead.step(
            last.position - q, last.velocity, snapshot.last.realised, capability, plan.doubted
        )
        if lost.any():
            response.shift(-snapshot.jacobian.dot(lost))
        before = response.position, response.rotation
        delta = base_delta(action.executed, self._space, snapshot.rotation)
        response.step(delta)
        motion = pose_difference(response.position, response.rotation, *before)
        pace = self._pace(motion)

        # Planning from where the arm is heading, not where it is, keeps servo lag out of the loop.
        heading = q + made_good
        position, rotation, jacobian = self._kinematics.tool_state(heading)
        need = shortfall(jacobian, rotation, capability)
        gap = self._bound_error(position, rotation, motion, plan, need)
        local, error = tool_error(jacobian, rotation, gap[:3], response.rotation, self._angle_cap)
        swing = self._look_ahead.step(heading, response, motion[:3], capability, need)
        step = self._allocation.step(
            heading, local, error, response.posture, capability, pace, swing, self._tilt.room
        )
        step = keep_pace(step, plan.driven, snapshot.last.realised)
        turn = gap[3:] + self._tilt.unmet
        attempt = Attempt(gap[:3], turn, delta[3:], jacobian[:3].dot(step), self._tilt.spent)
        gripper = float(action.executed[6])
        if notice := self._reach.step(snapshot, gripper, plan, attempt):
            # A joint stays up against its stop, where the probe can tell when that has gone.
            step, gripper = step * np.where(step > 0, plan.at_stop[:, 1], plan.at_stop[:, 0]), 0.0

        reference = self._within_limits(q + lead + step, last.position)
        velocity = (reference - last.position) / self._space.period
        self._command = JointCommand(reference, velocity, gripper, notice)
        return self._command

    def prepare(self) -> None:
        """Optional, between steps: does what work it can before the next action is known."""
        self._response.prepare()

    def _pace(self, healthy_step: Array) -> float:
        """The largest joint step, rad. An error that has built up is closed slowly, not at once."""
        x, y, z, *turn = healthy_step.tolist()
        asked = _RAD_PER_METRE * math.hypot(x, y, z) + _RAD_PER_RAD * math.hypot(*turn)
        return asked + self._settings.catch_up_speed * self._space.period

    def _bound_error(
        self, position: Array, rotation: Array, motion: Array, plan: Plan, need: float
    ) -> Array:
        """Keeps the healthy arm near the real one, and returns the way from this one to it (6,)."""
        response = self._response
        error = pose_difference(response.position, response.rotation, position, rotation)
        linear = _capped(error[:3], self._settings.max_distance)
        dropped = self._tilt.step(error[3:], motion[3:], rotation[:, 2], plan, need)
        angular = _capped(error[3:] - dropped, self._settings.max_angle)
        bounded = np.concatenate([linear, angular])
        if (excess := error - bounded).any():
            response.shift(-excess)
        return bounded

    def _within_limits(self, reference: Array, last: Array) -> Array:
        down, up = self._arm.velocity_bounds(last)
        period = self._space.period
        lowest = np.minimum(np.maximum(self._arm.lower, last + down * period), last)
        highest = np.maximum(np.minimum(self._arm.upper, last + up * period), last)
        return np.minimum(np.maximum(reference, lowest), highest)


def _capped(vector: Array, length: float) -> Array:
    norm = math.sqrt(vector.dot(vector))
    return vector if norm <= length else vector * (length / norm)
