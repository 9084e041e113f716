"""A Panda or an FR3 through franka-rs, whose own thread answers the robot.

It sends the torques of a joint impedance law, limited in rate. Its position mode would switch at
nearly the full jerk limit, where one lost packet trips a reflex.
"""

import contextlib
import time
from typing import Any

import franka
import numpy as np

from capable_ros.drivers.follower import Follower
from capable_ros.drivers.link import CYCLE, Robot, Sample
from capable_ros.drivers.settings import SOFT_DAMPING, SOFT_STIFFNESS, HardwareSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError

_ARMS = {5: "panda", 10: "fr3"}  # by protocol
_BUDGET = 0.95  # of the arm's limits: above the follower's, so that it is the follower that shapes
_LONGEST_STEP = 0.02  # s: after a stall the arm carries on from where it stopped


class FrankaRsLink:
    failures: tuple[type[Exception], ...] = (franka.FrankaError,)

    def __init__(self, address: str) -> None:
        try:
            self._robot = franka.Robot(address, realtime="ignore")
        except franka.FrankaError as error:
            if "Incompatible library version" not in str(error):
                raise
            raise UserError(
                f"the arm at {address} speaks neither protocol 5 (Panda, system 4.2) nor 10 (FR3, "
                "system 5.9). Update it, or use driver:=franka_ros2 with a matching libfranka."
            ) from None
        self._control: Any = None
        self._time = 0.0
        self._arm = Arm.load(_ARMS[self._robot.fci_version])
        self._trail = (0.5 / (_BUDGET * self._arm.acceleration)).tolist()  # s per rad/s

    def describe(self) -> Robot:
        state = self._robot.read_once()
        return Robot(self._arm.name, state.F_T_EE.tolist(), state.m_total)

    def read(self) -> Sample:
        return _sample(self._robot.read_once())

    def start(self, settings: HardwareSettings, stiffness: list[float]) -> list[float]:
        self._robot.set_collision_behavior_simple(*settings.thresholds)
        damping = SOFT_DAMPING * np.sqrt(np.array(stiffness) / SOFT_STIFFNESS)
        # Its guard on the distance from the start is off: the workspace box bounds the motion.
        self._control = self._robot.joint_targets(
            fraction=_BUDGET,
            max_deviation=10.0,
            joint_stiffness=stiffness,
            joint_damping=damping.tolist(),
            velocity_feedforward=True,
        )
        self._time = self._control.state().time
        return self._control.target().tolist()

    def cycle(self, follower: Follower) -> Sample:
        time.sleep(CYCLE / 2)
        if not self._control.running:
            self._control.stop()  # raises what ended it
        state = self._control.state()
        elapsed, self._time = state.time - self._time, state.time
        if elapsed > 0:
            follower.step(min(elapsed, _LONGEST_STEP))
            # franka-rs trails its target by its braking distance, so aim that much ahead.
            ahead = max(abs(v) * t for v, t in zip(follower.state[1], self._trail, strict=True))
            self._control.move_to(follower.preview(ahead)[0])
        return _sample(state)

    def finish(self) -> None:
        self._control.stop()
        self._control = None

    def abandon(self) -> None:
        if self._control:
            with contextlib.suppress(franka.FrankaError):
                self.finish()
        self._control = None

    def recover(self) -> None:
        self._robot.automatic_error_recovery()


def _sample(state: Any) -> Sample:
    mode = state.robot_mode.replace("_", "")
    return Sample(state.time, state.q.tolist(), state.dq.tolist(), mode, state.last_motion_errors)
