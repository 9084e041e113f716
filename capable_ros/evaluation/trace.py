"""What is kept of a chosen episode, for plots, videos and the reachability search."""

from __future__ import annotations

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from capable_ros.evaluation.folder import write_atomic
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Array

FORMAT = 1
REFERENCE_EPISODES = 5  # healthy ones of each task, which say what the task asks of the arm


class Key(NamedTuple):
    """Names one episode of a run. Rows are sorted by it."""

    task: str
    episode: int
    fault: str
    method: str
    checkpoint: str  # the hash of a checkpoint that the user gave, else empty

    @staticmethod
    def of(row: Mapping[str, Any]) -> Key:
        return Key._make(row.get(column, "") for column in Key._fields)

    def trace_path(self, folder: Path) -> Path:
        # Hashed, because a fault as typed makes no safe file name.
        return (
            folder / "traces" / f"{hashlib.sha256(repr(tuple(self)).encode()).hexdigest()[:16]}.npz"
        )


@dataclass(frozen=True)
class Trace:
    """One episode over time."""

    q: Array  # (ticks + 1, 7)
    position: Array  # (ticks + 1, 3) of the tool, in the base frame
    qpos: Array  # (ticks, n) MuJoCo's, after each tick
    gripper: Array  # (ticks,) the policy's command
    capability: Array  # (ticks, 7, 2)
    fixtures: Array  # (n, 7) as in SceneState
    start: Array  # (2,) its index and seed

    def save(self, path: Path) -> None:
        content = io.BytesIO()
        np.savez_compressed(content, format=FORMAT, **vars(self))
        path.parent.mkdir(exist_ok=True)
        write_atomic(path, content.getvalue())

    @staticmethod
    def load(path: Path) -> Trace:
        try:
            with np.load(path, allow_pickle=False) as file:
                arrays = dict(file)
            if arrays.pop("format") == FORMAT:
                return Trace(**arrays)
        except (OSError, EOFError, zipfile.BadZipFile, ValueError, KeyError, TypeError):
            pass
        raise UserError(f"{path} is damaged, or from another version. Delete it.")
