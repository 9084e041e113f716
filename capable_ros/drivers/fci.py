"""The `libfranka` and `panda` back ends, as the driver sees them."""

import os
import re
import select
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from capable_ros.drivers.backend import Reading, release_hand
from capable_ros.drivers.channel import Channel, Message
from capable_ros.drivers.settings import SOFT_STIFFNESS, HardwareSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError, unknown

if TYPE_CHECKING:
    from capable_ros.drivers.hand import Hand

LIBRARIES = ("libfranka", "panda")
_START_TIME, _CONNECT_TIME, _ANSWER_TIME, _BRAKING_TIME = 60.0, 2.0, 10.0, 5.0  # s, at most
_MODES = {
    "userstopped": "the user stop is pressed",
    "guiding": "the arm is being hand-guided",
    "other": "the robot is not ready: unlock its joints and activate FCI in Desk",
    "automaticerrorrecovery": "the robot is recovering",
}


class FciBackend:
    def __init__(
        self, library: str, address: str, settings: HardwareSettings, timeout: float
    ) -> None:
        """The arm stops by itself if `read` is not called for `timeout` seconds."""
        check_setup(library, address, settings)
        self.source = f"the state of the robot at {address}"
        self._address, self._timeout = address, timeout
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._channel, self._serial = Channel(ours), 0
        self._hand: Hand | None = None
        self._channel.send(
            library=library, address=address, settings=settings.model_dump(), timeout=timeout
        )
        with theirs:
            # In a session of its own, it outlives Ctrl-C and Ctrl-Z for long enough to brake.
            self.process = subprocess.Popen(
                [sys.executable, "-m", "capable_ros.drivers.control_process", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                start_new_session=True,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
        self._latest: Message = {}
        try:
            self._connect(address, settings, soft=library == "panda")
        except BaseException:
            self.process.kill()
            self.close()
            raise

    def read(self) -> Reading:
        self._order("beat")
        self._collect()
        latest, hand = self._latest, self._hand
        if hand:
            hand.queue.beat()
        reflex = (", ".join(latest["errors"]) or "unnamed") if latest["mode"] == "reflex" else ""
        return Reading(
            time=latest["time"],
            robot_time=latest["robot_time"],
            q=np.array(latest["q"]),
            dq=np.array(latest["dq"]),
            fingers=np.full(2, hand.width / 2 if hand else 0.0),
            active=latest["active"],
            reflex=reflex,
            problem=self._ended() or _MODES.get(latest["mode"]) or (hand.problem if hand else ""),
            dropped=latest["dropped"] or (hand.failure if hand else ""),
        )

    def enable(self) -> None:
        self._request("enable", stiffness=self.arm.stiffness.tolist())
        if self._hand:
            self._hand.reset()

    def move(self, reference: Sequence[float], duration: float) -> None:
        self._order("move", reference=list(reference), duration=duration)

    def grip(self, close: bool, speed: float) -> None:
        if self._hand:
            self._hand.command(close, speed)

    def release(self, speed: float) -> None:
        release_hand(self._hand, speed)

    def hold(self) -> None:
        self._order("hold")
        if self._hand:
            self._hand.queue.cancel()

    def recover(self) -> str:
        self._request("recover")
        return ""

    def close(self) -> None:
        self._channel.connection.close()
        if self._hand:
            self._hand.close()
            self._hand = None
        try:
            self.process.wait(_BRAKING_TIME)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def _connect(self, address: str, settings: HardwareSettings, soft: bool) -> None:
        self._await(lambda: "connecting" in self._latest, _START_TIME)
        self._await(lambda: "q" in self._latest, _CONNECT_TIME)
        robot = self._latest["robot"]
        self.arm = settings.fit(Arm.load(robot["name"], np.array(robot["tool"])), soft)
        prefix = settings.joint_prefix
        self.joint_prefix = f"{self.arm.name}_" if prefix is None else prefix
        self.realtime: bool = self._latest["realtime"]
        if settings.gripper:
            from capable_ros.drivers.hand import Hand

            self._hand = Hand(address, settings.grasp_force, self._timeout)

    def _request(self, do: str, **values: Any) -> None:
        self._serial += 1
        try:
            self._order(do, serial=self._serial, **values)
            self._await(lambda: self._latest["serial"] == self._serial, _ANSWER_TIME)
        except UserError:
            self.hold()
            raise
        if self._latest["dropped"]:
            raise UserError(f"the robot refused: {self._latest['dropped']}")

    def _order(self, do: str, **values: Any) -> None:
        self._channel.send(do=do, time=time.monotonic(), **values)

    def _collect(self) -> None:
        for message in self._channel.receive():
            self._latest.update(message)

    def _ended(self) -> str:
        ended = "the 1 kHz process has ended; restart the driver" if self._channel.closed else ""
        return self._latest.get("error", ended)

    def _await(self, condition: Callable[[], bool], timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not condition():
            if self._ended():
                raise UserError(self._ended())
            remaining = max(0.0, deadline - time.monotonic())
            if not (remaining and select.select([self._channel.connection], [], [], remaining)[0]):
                raise UserError(
                    f"the robot at {self._address} did not answer within {timeout:g} s. "
                    "Check robot_ip, the cable, and that FCI is active in Desk."
                )
            self._collect()


def check_setup(library: str, address: str, settings: HardwareSettings) -> None:
    if library not in LIBRARIES:
        raise unknown("driver", library, LIBRARIES)
    if not address:
        raise UserError(f"driver:={library} needs robot_ip:=ADDRESS. There is no default.")
    if not re.fullmatch(r"[\w.-]+", address):
        raise UserError(f"robot_ip {address!r} is not an IPv4 address or a host name.")
    if library == "panda" and settings.payload:
        raise UserError(
            "driver:=panda cannot declare hardware.payload: add it to the end effector in Desk."
        )
    if library == "panda" and (np.array(settings.stiffness or 0) > 2 * SOFT_STIFFNESS).any():
        raise UserError(
            "driver:=panda closes its loop over the network, so hardware.stiffness may be at most "
            f"{(2 * SOFT_STIFFNESS).tolist()}."
        )
    if not (find_spec("franka") and (library == "panda" or find_spec("pylibfranka"))):
        raise UserError(f"driver:={library} needs `pip install 'capable_ros[franka]'`.")
