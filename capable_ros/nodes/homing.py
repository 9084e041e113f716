"""A driver's way home. It passes the same checks as an episode's references."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from capable_msgs.msg import DriverStatus
from capable_ros.control.safety.homing import way_home
from capable_ros.control.safety.settings import SafetySettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.types import GRIPPER_KEEP, JointCommand

if TYPE_CHECKING:
    from capable_ros.nodes.driver import DriverNode

_BEHIND = 0.2  # rad: more than lag explains at the highest homing speed
_PATIENCE = 1.0  # s of the robot's for which the reference waits for a joint that is behind
_ARRIVED = 0.05  # rad: what friction leaves of a soft servo's error
_SETTLE = 0.5  # s for the arm to catch up at the end


class Homing:
    def __init__(self, driver: DriverNode) -> None:
        self._driver = driver
        settings = driver.config.get(SafetySettings)
        self._home = np.array(settings.home) if settings.home else driver.arm.home
        self._stride = settings.home_speed * driver.period
        self._timer = driver.create_timer(driver.interval, self._step)
        self._timer.cancel()

    def start(self) -> str:
        driver, guard = self._driver, self._driver.guard
        if driver.arguments["dry_run"]:
            raise UserError("a dry run commands nothing.")
        driver.require_ready()
        if silence := guard.silence():
            raise UserError(f"not ready: {silence}.")
        self._locked = guard.locked(driver.status.tick)
        path = way_home(guard.limits, driver.state.q, self._home, self._locked, self._stride)
        self._path = [*path, *[path[-1]] * round(_SETTLE / driver.interval)]
        driver.take_control()
        driver.status.state, driver.status.error = DriverStatus.HOMING, False
        guard.begin(path[0])
        self._in_step_at = driver.status.robot_time
        driver.report()
        self._timer.reset()
        staying = "".join(
            f", {JOINTS[joint]} stays locked" for joint in np.flatnonzero(self._locked)
        )
        return f"on the way home{staying}"

    def _step(self) -> None:
        driver, guard = self._driver, self._driver.guard
        driver.check()
        if driver.status.state != DriverStatus.HOMING:
            self._timer.cancel()
            return
        last = guard.limits.reference
        behind, now = np.abs(last - driver.state.q), driver.status.robot_time
        if in_step := behind.max() <= (_BEHIND if self._path else _ARRIVED):
            self._in_step_at = now
        if (guard.locked(driver.status.tick) != self._locked).any():
            driver.stop("homing stopped: the locks have changed", error=True)
        elif now - self._in_step_at > _PATIENCE:
            joint = JOINTS[int(behind.argmax())]
            driver.stop(f"homing stopped: {joint} does not follow. Free it, or lock it", error=True)
        elif self._path or not in_step:
            reference = self._path.pop(0) if in_step else last
            driver.move(JointCommand(reference, (reference - last) / driver.period, GRIPPER_KEEP))
        else:
            driver.hold()
            driver.announce(DriverStatus.IDLE)
