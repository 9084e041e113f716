"""The replay: each step once, in a file, from which windows and returns are cut when sampled."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from capable_ros.networks import features
from capable_ros.networks.features import ARM, MOTION, RECENT, STEP_SIZE, WINDOW
from capable_ros.networks.runtime import Floats
from capable_ros.robot.types import LATENT_SIZE

Indices = NDArray[np.int64]

# A row: the step as `features` lays it out, then the actor's output, the reward and the latent.
STEP = slice(0, STEP_SIZE)
OUTPUT = slice(STEP.stop, STEP.stop + ARM)
REWARD = OUTPUT.stop
LATENT = slice(REWARD + 1, REWARD + 1 + LATENT_SIZE)
ROW_SIZE = LATENT.stop
ROW_BYTES = 4 * ROW_SIZE


@dataclass(frozen=True)
class Steps:
    now: Tensor  # (batch, row of `features`)
    past: Tensor | None  # (batch, 16, row), if asked for
    observation: Tensor  # (batch, 169), not normalised
    latent: Tensor  # (batch, 64), as stored


@dataclass(frozen=True)
class Batch:
    first: Steps
    output: Tensor  # (batch, 6) the actor's, at `first`
    reward: Tensor  # (batch,) the discounted sum until `later`
    discount: Tensor  # (batch,) of the value at `later`; 0 past an episode's end
    later: Steps


class Replay:
    """Rows live in the file at `path`. `register` tells a reopened replay what that file holds."""

    def __init__(self, path: Path, capacity: int, device: str = "cpu") -> None:
        path.touch()
        self._file = np.memmap(path, np.float32, "r+", shape=(capacity, ROW_SIZE))
        self.rows: Floats = np.asarray(self._file)
        self._device = device
        self._bounds: Indices = np.zeros(1, dtype=np.int64)  # episode i is rows i to i + 1 of these
        self._cells: list[Hashable] = []
        self._cumulative = np.zeros(0)

    def __len__(self) -> int:
        return int(self._bounds[-1])

    def add(self, cell: Hashable, rows: Floats) -> None:
        self.rows[len(self) : len(self) + len(rows)] = rows
        self.register(cell, len(rows))

    def register(self, cell: Hashable, length: int) -> None:
        self._bounds = np.append(self._bounds, len(self) + length)
        self._cells.append(cell)

    def flush(self) -> None:
        self._file.flush()

    @property
    def cells(self) -> list[Any]:
        """Those that hold steps, in order of their first."""
        return list(dict.fromkeys(self._cells))

    def weigh(self, shares: Mapping[Any, float]) -> None:
        """From now on each cell gives its share of the samples, however many steps it holds."""
        numbers = {cell: number for number, cell in enumerate(shares)}
        cells, lengths = np.array([numbers[cell] for cell in self._cells]), np.diff(self._bounds)
        totals = np.bincount(cells, lengths)
        weights = np.array(list(shares.values()))[cells] * lengths / totals[cells]
        self._cumulative = np.cumsum(weights) / weights.sum()

    def draw(self, count: int, random: np.random.Generator) -> Indices:
        episodes = np.searchsorted(self._cumulative[:-1], random.random(count), side="right")
        return random.integers(self._bounds[episodes], self._bounds[episodes + 1])

    def steps(self, indices: Indices, windows: bool) -> Steps:
        rows, first = self.rows[indices], self._episodes(indices)[0]
        before = indices[:, None] + np.arange(-WINDOW, 0)
        inside = (before >= first[:, None])[..., None]
        before = np.maximum(before, 0)
        motion = self.rows[before[:, -RECENT:], MOTION] * inside[:, -RECENT:]
        return Steps(
            now=self._tensor(rows[:, STEP]),
            past=self._tensor(self.rows[before, STEP] * inside) if windows else None,
            observation=self._tensor(features.observation(motion, rows)),
            latent=self._tensor(rows[:, LATENT]),
        )

    def batch(self, indices: Indices, n_step: int, discount: float, windows: bool) -> Batch:
        """The observation holds the episode's progress, so its time limit is a true end too."""
        last = self._episodes(indices)[1][:, None] - 1
        ahead = indices[:, None] + np.arange(n_step + 1)
        weights = discount ** np.arange(n_step + 1) * (ahead <= last)
        ahead = np.minimum(ahead, last)
        return Batch(
            first=self.steps(indices, windows),
            output=self._tensor(self.rows[indices, OUTPUT]),
            reward=self._tensor((self.rows[ahead, REWARD] * weights)[:, :-1].sum(axis=1)),
            discount=self._tensor(weights[:, -1]),
            later=self.steps(ahead[:, -1], windows),
        )

    def _episodes(self, indices: Indices) -> tuple[Indices, Indices]:
        """Where each index's episode starts and stops."""
        following = np.searchsorted(self._bounds, indices, side="right")
        return self._bounds[following - 1], self._bounds[following]

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values, dtype=np.float32)).to(self._device)
