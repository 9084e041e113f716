"""What the drivers of a real arm share."""

import json
import math
import time
from typing import Any, ClassVar

import rclpy.time
from builtin_interfaces.msg import Time
from rclpy.duration import Duration

from capable_msgs.msg import DriverStatus
from capable_ros.drivers.backend import Backend
from capable_ros.drivers.settings import HardwareSettings
from capable_ros.nodes import convert, topics
from capable_ros.nodes.driver import GUARD_PERIOD, IDLE, DriverNode
from capable_ros.nodes.graph import Arguments
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config, Settings
from capable_ros.robot.types import ArmState, JointCommand
from capable_ros.robot.workspace import Workspace

LENGTH = 600  # ticks in an episode, unless given
# The most that the arm trails its reference, s: the graph's and the servo's delay, and the braking
# time at full speed, which falls with the root of the speed.
_DELAY, _BRAKING = 0.05, 0.2
_CLOCK_JITTER = 0.003  # s


class HardwareNode(DriverNode):
    settings: ClassVar[tuple[type[Settings], ...]] = (*DriverNode.settings, HardwareSettings)
    default_speed_scale = 0.25

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.check_cell(self.arguments, self.config)
        self._hardware = self.config.get(HardwareSettings)
        self.backend = self.connect()
        self.arm, self.prefix = self.backend.arm, self.backend.joint_prefix
        self._reading, self._slip = self.backend.read(), 0.0
        self.serve(topics.RECOVER, self._on_recover)
        self.open(self.backend.source)
        x, y, z = self.arm.tool[:3, 3]
        self.get_logger().info(
            f"{self.arm.name}, tool at ({x:.3f}, {y:.3f}, {z:.3f}) m from the flange, speed scale "
            f"{self.speed_scale:g}{', dry run' * self.arguments['dry_run']}"
        )

    def connect(self) -> Backend:
        raise NotImplementedError

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        cls.check_cell(arguments, config)
        super().preflight(arguments, config)

    @classmethod
    def check_cell(cls, arguments: Arguments, config: Config) -> None:
        """The defaults describe LIBERO, so a real cell must state these itself."""
        missing = [
            f"{kind.section}.{key}"
            for kind in (Workspace, ActionSpace)
            for key in kind.model_fields
            if key not in config.changes.get(kind.section, {})
        ]
        if missing:
            raise UserError(
                f"on a real arm, config:=FILE must give {', '.join(missing)}.\n"
                f"Start from a copy of {resource('config', 'example_cell.yaml')}."
            )

    @classmethod
    def read_faults(cls, text: str) -> tuple[Fault, ...]:
        faults = super().read_faults(text)
        for fault in faults:
            if fault.family != "softlock" or fault.latest_onset is not None:
                raise UserError(
                    f"fault '{fault}' needs driver:=sim. A real arm takes softlock:JOINT[@STEP]."
                )
        return faults

    def default_length(self) -> int:
        return LENGTH

    def episode_fields(self) -> convert.Fields:
        # The controller takes any lead that these two do not explain for contact, and gives way.
        # A steady torque above the largest collision threshold ends in a reflex first.
        lag = _DELAY + _BRAKING * math.sqrt(self.speed_scale)
        controller = {
            "servo_lag": lag * self.speed_scale,
            "yield_torque": min(max(self._hardware.collision_torque), self.arm.torque.max().item()),
        }
        return {"settings": json.dumps({"controller": controller})}

    def sense(self) -> None:
        before, self._reading = self._reading, self.backend.read()
        reading, states = self._reading, self.guard.states
        self.status.robot_time = float(reading.robot_time)
        # An old reading under a new stamp would hide from others that the states are stale.
        new = reading.time != before.time
        if new and states.observe(reading.time, reading.robot_time, reading.q, reading.dq):
            self.publish_state(ArmState(reading.q, reading.dq / self.speed_scale, reading.fingers))
        if reading.reflex:
            if self.status.state != DriverStatus.REFLEX:
                self.end(self._robot_problem(), DriverStatus.REFLEX, error=True)
        elif reason := reading.problem or reading.dropped:
            self.stop(reason, error=True)

    def obstacle(self) -> str:
        if not self.active and self._reading.active and not self._robot_problem():
            return "the arm is still braking"
        return (
            self._robot_problem()
            or self.guard.states.problem(time.monotonic())
            or super().obstacle()
        )

    def engage(self) -> None:
        if not self.arguments["dry_run"]:
            self.backend.enable()
            self.sense()

    def follow(self, command: JointCommand) -> None:
        self.backend.move(command.position.tolist(), self.interval)
        if command.gripper:
            self.backend.grip(command.gripper > 0, self._hardware.gripper_speed * self.speed_scale)

    def next_sample(self, began: Time) -> Time:
        """Ticks keep to the robot's clock. A simulated robot's may be slower than the wall's."""
        before, self._slip = self._slip, self._reading.time - self._reading.robot_time
        if self.status.tick == 1 or self._slip - before < _CLOCK_JITTER:
            return super().next_sample(began)
        wait = self.interval + min(self._slip - before, self.guard.timeout) - GUARD_PERIOD / 2
        return (rclpy.time.Time.from_msg(began) + Duration(seconds=wait)).to_msg()

    def hold(self) -> None:
        self.backend.hold()
        self.guard.states.rest()

    def release(self) -> None:
        self.backend.release(self._hardware.gripper_speed)

    def close(self) -> None:
        super().close()
        self.backend.close()

    def _robot_problem(self) -> str:
        if reflex := self._reading.reflex:
            return f"reflex: {reflex}. Free the arm, then call `capable recover`"
        return self._reading.problem

    def _on_recover(self, _: Any) -> str:
        if self.active or self.arguments["dry_run"]:
            raise UserError("stop first." if self.active else "a dry run commands nothing.")
        cleared = self._reading.reflex
        cleared = self.backend.recover() or cleared
        self.guard.states.reset()
        self.sense()
        self.announce(IDLE)
        return f"recovered{f' from {cleared}' * bool(cleared)}; the arm holds until a start"
