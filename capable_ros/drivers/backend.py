"""What a way of reaching an arm offers the driver."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Array


@dataclass(frozen=True)
class Reading:
    time: float  # when it was taken, by `time.monotonic`
    robot_time: float
    q: Array
    dq: Array  # rad per second of the wall clock's
    fingers: Array
    active: bool  # it takes references, or is still braking
    reflex: str = ""  # Franka's names for why the robot stopped itself
    problem: str = ""  # why the arm cannot be moved now
    dropped: str = ""  # why it took no more references since `enable`


class Backend(Protocol):
    """Constructing one connects and reads. Nothing is written to the robot before `enable`."""

    arm: Arm  # as detected
    joint_prefix: str
    source: str  # of the readings, in an operator's words

    def read(self) -> Reading:
        """The latest reading. Call it often: left alone for the timeout, the arm stops."""

    def enable(self) -> None:
        """Takes control, at rest where the arm is, or raises UserError."""

    def move(self, reference: Sequence[float], duration: float) -> None: ...

    def grip(self, close: bool, speed: float) -> None:
        """Opens or closes at `speed` (m/s), without waiting."""

    def release(self, speed: float) -> None:
        """Opens, whatever was last commanded and without waiting, or raises UserError."""

    def hold(self) -> None:
        """Brakes, and forgets every target."""

    def recover(self) -> str:
        """Clears a reflex, or raises UserError. Returns its names, if no reading could tell."""

    def close(self) -> None:
        """Brings the arm to rest, and disconnects."""


class Gripper(Protocol):
    @property
    def problem(self) -> str: ...

    def command(self, close: bool, speed: float) -> None: ...

    def reset(self) -> None: ...


def release_hand(hand: Gripper | None, speed: float) -> None:
    """`Backend.release`, for a back end with this `hand` or none."""
    if not hand or hand.problem:
        raise UserError(f"{hand.problem if hand else 'no Hand is configured'}.")
    hand.reset()
    hand.command(False, speed)
