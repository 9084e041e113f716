"""What the 1 kHz process needs of a library that speaks the Franka Control Interface."""

from dataclasses import dataclass
from typing import Protocol

from capable_ros.drivers.follower import Follower
from capable_ros.drivers.settings import HardwareSettings

CYCLE = 0.001  # s


@dataclass(frozen=True)
class Robot:
    name: str  # panda or fr3
    tool: list[list[float]]  # (4, 4) from the flange, as set in Desk
    load: float  # kg at the flange


@dataclass(frozen=True)
class Sample:
    robot_time: float
    q: list[float]
    dq: list[float]
    mode: str  # Franka's, in lower case without underscores: idle, move, reflex, userstopped ...
    errors: list[str]  # the names of those that ended the last motion


class Link(Protocol):
    """Constructed from an address. A refusal or a lost connection raises one of `failures`."""

    failures: tuple[type[Exception], ...]

    def describe(self) -> Robot: ...

    def read(self) -> Sample:
        """The state while nothing is commanded."""

    def start(self, settings: HardwareSettings, stiffness: list[float]) -> list[float]:
        """Configures the robot and takes control. Returns the reference that it now holds."""

    def cycle(self, follower: Follower) -> Sample:
        """Waits for the robot's next state, and answers it."""

    def finish(self) -> None:
        """Hands control back, at rest."""

    def abandon(self) -> None:
        """Forgets a motion that failed."""

    def recover(self) -> None: ...
