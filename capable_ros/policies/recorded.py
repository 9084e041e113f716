"""Episodes recorded from a policy, replayed open loop."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from capable_ros.policies.base import Observation, Policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import ACTION_SIZE, CHUNK, GRIPPER_KEEP, Array
from capable_ros.sim.state import OFFICIAL_STARTS, Start
from capable_ros.sim.tasks import parse_task

MAX_BYTES = 1 << 30  # unpacked
_TAIL = 5  # repeats of the last action: a recording ends at its first success
_PER_EPISODE = ("suite", "task_id", "init_state_id")
_WHOLE = ("offsets", "task_id", "init_state_id", "upstream_success")
_ARRAYS = ("action", "eef_pos", "suite", *_WHOLE)


@dataclass(frozen=True)
class Recording:
    start: Start
    actions: Array  # (steps, 7)
    path: Array | None  # (steps, 3) the grip site after each action, in the simulator's world
    upstream_success: bool | None


class RecordedPolicy(Policy):
    def __init__(self, recording: Recording) -> None:
        self._actions = np.vstack([recording.actions, *[recording.actions[-1]] * _TAIL])
        self._played = 0

    def reset(self) -> None:
        self._played = 0

    def infer(self, observation: Observation) -> Array:
        self._played += CHUNK
        return self._actions[self._played - CHUNK : self._played]


def read_recordings(path: Path) -> list[Recording]:
    if path == Path():
        raise UserError("policy 'recorded' has no file. Name it as recorded:FILE.")
    try:
        return _episodes(_read_arrays(path.expanduser()))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}.") from None
    except Exception as error:  # those of zipfile, zlib and numpy share no narrower base
        raise UserError(f"{path} is not a usable .npz of recorded episodes: {error}") from None


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Only the arrays that a replay needs: the file may hold others, pickled ones too."""
    with zipfile.ZipFile(path) as archive:
        used = [entry for entry in archive.infolist() if Path(entry.filename).stem in _ARRAYS]
        if sum(entry.file_size for entry in used) > MAX_BYTES:
            raise UserError("it unpacks to more than the limit of 1 GiB.")
        arrays = {}
        for entry in used:
            name = Path(entry.filename).stem
            try:
                arrays[name] = np.lib.format.read_array(archive.open(entry), allow_pickle=False)
            except ValueError as error:
                raise UserError(f"{name} is no plain array of numbers or text ({error}).") from None
    return arrays


def _episodes(arrays: dict[str, np.ndarray]) -> list[Recording]:
    if missing := [name for name in ("action", "offsets", *_PER_EPISODE) if name not in arrays]:
        raise UserError(f"it lacks {', '.join(missing)}.")
    offsets, steps = arrays["offsets"], len(arrays["action"])
    count = offsets.size - 1
    shapes = {"action": (steps, ACTION_SIZE), "eef_pos": (steps, 3), "offsets": (count + 1,)}
    for name, shape in (
        shapes | dict.fromkeys((*_PER_EPISODE, "upstream_success"), (count,))
    ).items():
        if name in arrays and arrays[name].shape != shape:
            raise UserError(f"{name} has shape {arrays[name].shape}; expected {shape}.")
    for name in (name for name in _WHOLE if name in arrays):
        values = arrays[name]
        if values.dtype.kind not in "biuf" or not all(float(x).is_integer() for x in values):
            raise UserError(f"{name} must hold whole numbers or booleans.")
    if count < 1 or offsets[0] < 0 or offsets[-1] > steps or (offsets[1:] <= offsets[:-1]).any():
        raise UserError(f"offsets must rise from 0 to at most {steps}.")
    return [_episode(arrays, index) for index in range(count)]


def _episode(arrays: dict[str, np.ndarray], index: int) -> Recording:
    rows = slice(*arrays["offsets"][index : index + 2].astype(int))
    series = {n: arrays[n][rows].astype(np.float64) for n in ("action", "eef_pos") if n in arrays}
    for name, values in series.items():
        if (bad := np.flatnonzero(~np.isfinite(values).all(axis=1))).size:
            raise UserError(f"{name} holds NaN or infinity in episode {index}, step {bad[0]}.")
    task = parse_task(f"{arrays['suite'].astype(str)[index]}:{int(arrays['task_id'][index])}")
    state = int(arrays["init_state_id"][index])
    if not 0 <= state < OFFICIAL_STARTS:
        raise UserError(f"episode {index} has init_state_id {state}; LIBERO's are 0 to 49.")
    upstream = bool(arrays["upstream_success"][index]) if "upstream_success" in arrays else None
    start = Start(task, state, seed=0, gripper=GRIPPER_KEEP)
    return Recording(start, series["action"], series.get("eef_pos"), upstream)
