"""The 1 kHz loop. It has a process to itself, and stops the arm if the driver falls silent."""

import gc
import os
import signal
import socket
import sys
import time
from dataclasses import asdict

from capable_ros.drivers.channel import Channel, Message
from capable_ros.drivers.follower import Follower
from capable_ros.drivers.link import Link, Sample
from capable_ros.drivers.settings import HardwareSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError

_REPORT_PERIOD, _IDLE_PERIOD = 0.0015, 0.004  # s
_SETTLE = 0.05  # s at rest before control is handed back


class ControlLoop:
    def __init__(self, link: Link, channel: Channel, setup: Message) -> None:
        self._link, self._channel = link, channel
        self._settings = HardwareSettings.model_validate(setup["settings"])
        self._timeout = setup["timeout"]
        robot = link.describe()
        self._arm = Arm.load(robot.name)
        self._load = robot.load + (self._settings.payload.mass if self._settings.payload else 0.0)
        self._follower: Follower | None = None
        self._following = False
        self._serial = 0  # of the last `enable` or `recover`
        self._dropped = ""
        self._heard = self._reported = self._moved = 0.0
        self._reported_time = -1.0
        self.leaving = False
        channel.send(robot=asdict(robot), realtime=os.sched_getscheduler(0) == os.SCHED_FIFO)

    def run(self) -> None:
        while self._follower or not (self.leaving or self._channel.closed):
            if self._follower is None:
                time.sleep(_IDLE_PERIOD)
                self._report(self._link.read())
            try:
                if self._follower:
                    self._cycle(self._follower)
                for order in self._channel.receive():
                    self._obey(order)
            except self._link.failures as error:
                self._link.abandon()
                self._follower, self._following = None, False
                self._dropped = str(error).splitlines()[0]

    def _cycle(self, follower: Follower) -> None:
        sample = self._link.cycle(follower)
        self._report(sample)
        silent = time.monotonic() - self._heard > self._timeout
        if self._following and (silent or self.leaving or self._channel.closed):
            self._dropped = (
                f"the driver was silent for {self._timeout * 1000:.0f} ms"
                if silent
                else "the 1 kHz process was told to end"
            )
            self._brake()
        if self._following or follower.time_to_rest > 0:
            self._moved = sample.robot_time
        elif sample.robot_time - self._moved > _SETTLE:
            self._link.finish()
            self._follower = None

    def _obey(self, order: Message) -> None:
        self._heard = max(self._heard, order["time"])
        if order["do"] == "move" and self._follower and self._following:
            self._follower.move(order["reference"], order["duration"])
        elif order["do"] == "hold":
            self._brake()
        elif order["do"] == "recover":
            self._serial, self._dropped = order["serial"], ""
            self._link.recover()
        elif order["do"] == "enable":
            self._serial, self._dropped = order["serial"], ""
            if self._follower:
                self._dropped = "the arm was still braking"
                return
            position = self._link.start(self._settings, order["stiffness"])
            self._follower, self._following = Follower(self._arm, self._load, position), True
            self._heard = time.monotonic()

    def _brake(self) -> None:
        self._following = False
        if self._follower:
            self._follower.stop()

    def _report(self, sample: Sample) -> None:
        now = time.monotonic()
        if now - self._reported >= _REPORT_PERIOD and sample.robot_time != self._reported_time:
            self._reported, self._reported_time = now, sample.robot_time
            self._channel.send(
                **vars(sample),
                time=now,
                serial=self._serial,
                active=self._follower is not None,
                dropped=self._dropped,
            )


def _library(name: str) -> type[Link]:
    if name == "libfranka":
        from capable_ros.drivers.libfranka import LibfrankaLink

        return LibfrankaLink
    from capable_ros.drivers.franka_rs import FrankaRsLink

    return FrankaRsLink


def main(descriptor: int) -> None:
    channel = Channel(socket.socket(fileno=descriptor))
    setup = channel.receive()[0]
    address, library = setup["address"], _library(setup["library"])
    channel.send(connecting=True)
    context = f"cannot reach the robot at {address}"
    try:
        loop = ControlLoop(library(address), channel, setup)  # type: ignore[call-arg]
        context = f"lost the robot at {address}"
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: setattr(loop, "leaving", True))
        gc.freeze()  # a full collection would cost several cycles
        loop.run()
    except UserError as error:
        channel.send(error=str(error))
    except library.failures as error:
        channel.send(error=f"{context}: {str(error).splitlines()[0]}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
