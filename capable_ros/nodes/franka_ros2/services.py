"""The robot's settings and its recovery, through franka_hardware and the controller manager."""

from typing import Any

import pinocchio as pin
from action_msgs.msg import GoalStatus
from controller_manager_msgs.srv import SetHardwareComponentState, SwitchController
from franka_msgs.action import ErrorRecovery
from franka_msgs.msg import FrankaRobotState
from franka_msgs.srv import SetForceTorqueCollisionBehavior, SetLoad
from lifecycle_msgs.msg import State
from rclpy.action import ActionClient

from capable_ros.drivers.settings import FrankaRos2Settings, HardwareSettings
from capable_ros.nodes import topics
from capable_ros.nodes.franka_ros2.port import Port
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Array

_ROBOT_STATE = "franka_robot_state_broadcaster/robot_state"
_RECOVERY = "action_server/error_recovery"
_BROADCASTERS = ["joint_state_broadcaster", "franka_robot_state_broadcaster"]
_THRESHOLDS = [
    f"{side}_{kind}_thresholds_nominal"
    for kind in ("torque", "force")
    for side in ("lower", "upper")
]


class Services:
    def __init__(self, port: Port, hardware: HardwareSettings, stack: FrankaRos2Settings) -> None:
        self._port, self._hardware, self._stack = port, hardware, stack
        self._recovery: Any = ActionClient(port.node, ErrorRecovery, _RECOVERY)

    def describe(self) -> tuple[Array, float]:
        """The tool (4, 4) from the flange, and the kilograms there."""
        state, payload = self._robot_state(), self._hardware.payload
        at, turn = state.f_t_ee.pose.position, state.f_t_ee.pose.orientation
        tool = pin.XYZQUATToSE3([at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]).homogeneous
        return tool, state.inertia_total.inertia.m + (payload.mass if payload else 0.0)

    def activate(self) -> None:
        """The robot takes settings only while no controller commands it."""
        controller = [self._stack.controller]
        self._switch(deactivate_controllers=controller)
        thresholds = dict(zip(_THRESHOLDS, self._hardware.thresholds, strict=True))
        self._set(SetForceTorqueCollisionBehavior, "force_torque_collision_behavior", **thresholds)
        if payload := self._hardware.payload:
            mass, centre, inertia = payload.arguments
            self._set(SetLoad, "load", mass=mass, center_of_mass=centre, load_inertia=inertia)
        if not self._switch(SwitchController.Request.STRICT, activate_controllers=controller):
            raise UserError(f"the controller manager did not activate {controller[0]}.")

    def recover(self) -> str:
        """The steps that franka_hardware asks for, in its order. Returns the reflex's names."""
        port = self._port
        self._switch(deactivate_controllers=[self._stack.controller, *_BROADCASTERS])
        port.wait(self._recovery.server_is_ready, _RECOVERY)
        goal = port.result(self._recovery.send_goal_async(ErrorRecovery.Goal()), _RECOVERY)
        if port.result(goal.get_result_async(), _RECOVERY).status != GoalStatus.STATUS_SUCCEEDED:
            raise UserError("the robot refused to recover: see Desk, and franka_ros2's log.")
        component = self._stack.hardware_component
        if not port.call(
            SetHardwareComponentState,
            "controller_manager/set_hardware_component_state",
            name=component,
            target_state=State(id=State.PRIMARY_STATE_ACTIVE),
        ).ok:
            raise UserError(f"{component} did not activate: check franka_ros2.hardware_component.")
        self._switch(activate_controllers=_BROADCASTERS)
        errors = self._robot_state().last_motion_errors
        return ", ".join(n for n in errors.get_fields_and_field_types() if getattr(errors, n))

    def _switch(self, strictness: int = SwitchController.Request.BEST_EFFORT, **names: Any) -> bool:
        service = "controller_manager/switch_controller"
        return bool(self._port.call(SwitchController, service, strictness=strictness, **names).ok)

    def _set(self, kind: Any, what: str, **fields: Any) -> None:
        response = self._port.call(kind, f"service_server/set_{what}", **fields)
        if not response.success:
            raise UserError(f"the robot refused set_{what}: {response.error}.")

    def _robot_state(self) -> Any:
        """One message: they are large, and come at 1 kHz."""
        node, states = self._port.node, list[Any]()
        reader = node.create_subscription(
            FrankaRobotState, _ROBOT_STATE, states.append, topics.SAMPLED
        )
        try:
            self._port.wait(lambda: states, _ROBOT_STATE)
        finally:
            node.destroy_subscription(reader)
        return states[-1]
