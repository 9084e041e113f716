"""A bag as the ticks that an estimator takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, Array, Snapshot


@dataclass(frozen=True, slots=True)
class BagTick:
    time: float  # s from the bag's start
    snapshot: Snapshot
    action: Action
    restart: bool = False  # the live estimator began afresh here
    live_latent: Array | None = None  # what the live estimator published
    faults: tuple[Fault, ...] = ()  # those that act; for scoring only


@dataclass(frozen=True)
class Ticks:
    """Can be gone through more than once, without holding every tick in memory."""

    read: Callable[[], Iterator[BagTick]]
    most: int  # there are no more ticks than this
    arm: Arm
    config: Config
    joints: tuple[str, ...]  # the bag's names for joint1..joint7
    topics: dict[str, str]  # those that were read, by their role
    notes: list[str]
    has_actions: bool = False
    has_faults: bool = False  # the bag says which faults were injected, even if none were
