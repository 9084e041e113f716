"""What a frozen base policy is to the rest of the package."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.types import Array, Snapshot

if TYPE_CHECKING:
    from capable_ros.sim.state import SceneState

Picture = NDArray[np.uint8]  # (height, width, 3) RGB, top row first


@dataclass(frozen=True)
class Observation:
    snapshot: Snapshot
    instruction: str
    # Where the arm's base stands in the simulator's world; zero on hardware.
    base_position: Array = field(default_factory=lambda: np.zeros(3))
    images: Mapping[str, Picture] = field(default_factory=dict)  # for each of `Policy.cameras`
    scene: SceneState | None = None  # given in simulation to a policy with `reads_scene`


class Policy:
    """A policy is `reset` and `infer`. It never learns about a fault other than by observing."""

    name: str = "the policy"  # in messages
    cameras: tuple[str, ...] = ()
    reads_scene: bool = False
    # Whether `infer` may outlast a tick. In real time it then runs beside the tick, a chunk ahead.
    slow: bool = False

    def reset(self) -> None:
        """Forget the last episode."""

    def infer(self, observation: Observation) -> Array:
        """A chunk (n, 7) of actions, to be run open loop. An empty chunk ends the episode."""
        raise NotImplementedError

    def interrupt(self) -> None:
        """Called from another thread: make a running `infer` give up, if it can."""

    def close(self) -> None:
        """Release connections."""
