"""An FR3 through pylibfranka: joint positions, tracked by the robot's own impedance controller."""

import re
from typing import Any

import numpy as np
import pylibfranka as franka

from capable_ros.drivers.follower import Follower
from capable_ros.drivers.link import CYCLE, Robot, Sample
from capable_ros.drivers.settings import HardwareSettings
from capable_ros.robot.errors import UserError

_LAST_PANDA_PROTOCOL = 5
# The robot echoes its reference in float32. A larger difference means that it missed a command.
_SAME_POSITION, _SAME_VELOCITY = 5e-7, 2e-4


class LibfrankaLink:
    failures: tuple[type[Exception], ...] = (RuntimeError, franka.FrankaException)

    def __init__(self, address: str) -> None:
        try:
            # It still takes real-time priority where it may. A late command ends in a reflex.
            self._robot = franka.Robot(address, franka.RealtimeConfig.kIgnore)
        except self.failures as error:
            if version := re.search(r"server version: (\d+)", str(error)):
                raise _wrong_protocol(address, int(version[1])) from None
            raise
        self._control: Any = None
        self._sent: list[float] = []
        self._velocity: list[float] = []

    def describe(self) -> Robot:
        state = self._robot.read_once()
        return Robot("fr3", np.reshape(state.F_T_EE, (4, 4)).T.tolist(), state.m_total)

    def read(self) -> Sample:
        state = self._robot.read_once()
        return _sample(state, re.findall(r"\w+", str(state.last_motion_errors)))

    def start(self, settings: HardwareSettings, stiffness: list[float]) -> list[float]:
        self._robot.set_collision_behavior(*settings.thresholds)
        self._robot.set_joint_impedance(stiffness)
        if settings.payload:
            self._robot.set_load(*settings.payload.arguments)
        mode = franka.ControllerMode.JointImpedance
        self._control = self._robot.start_joint_position_control(mode)
        state, _ = self._control.readOnce()
        self._sent = state.q_d
        self._write(self._sent)
        return self._sent

    def cycle(self, follower: Follower) -> Sample:
        state, elapsed = self._control.readOnce()
        echo = zip(state.q_d, self._sent, state.dq_d, self._velocity, strict=True)
        if elapsed.to_sec() > 1.5 * CYCLE or any(
            abs(q - sent) > _SAME_POSITION or abs(dq - velocity) > _SAME_VELOCITY
            for q, sent, dq, velocity in echo
        ):
            # The robot extrapolated, and judges the next command against what it made up. Its
            # velocity is a backward difference, and so half a cycle old.
            rates = zip(state.dq_d, state.ddq_d, strict=True)
            self._sent = state.q_d
            follower.state = (self._sent, [v + a * CYCLE / 2 for v, a in rates], state.ddq_d)
        self._write(follower.step(CYCLE))
        return _sample(state, [])

    def finish(self) -> None:
        self._control.readOnce()
        command = franka.JointPositions(self._sent)
        command.motion_finished = True
        self._control.writeOnce(command)
        self._control = None

    def abandon(self) -> None:
        self._control = None

    def recover(self) -> None:
        self._robot.automatic_error_recovery()

    def _write(self, position: list[float]) -> None:
        self._control.writeOnce(franka.JointPositions(position))
        self._velocity = [(q - last) / CYCLE for q, last in zip(position, self._sent, strict=True)]
        self._sent = position


def _sample(state: Any, errors: list[str]) -> Sample:
    return Sample(state.time.to_sec(), state.q, state.dq, state.robot_mode.name.lower(), errors)


def _wrong_protocol(address: str, version: int) -> UserError:
    if version <= _LAST_PANDA_PROTOCOL:
        return UserError(
            f"the arm at {address} is an original Panda (protocol {version}), which "
            "driver:=libfranka cannot reach. Use driver:=panda."
        )
    return UserError(
        f"the arm at {address} speaks protocol {version}, which the installed pylibfranka does "
        "not. Update the robot's system, or use driver:=franka_ros2 with a libfranka that matches."
    )
