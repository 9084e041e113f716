from pathlib import Path

import numpy as np
import pytest

from capable_ros.policies.recorded import read_recordings
from capable_ros.robot.errors import UserError

ARRAYS = {
    "action": np.random.default_rng(0).random((20, 7)),
    "offsets": [0, 9, 20],
    "suite": ["libero_goal", "libero_10"],
    "task_id": [1, 2],
    "init_state_id": [7, 49],
}
EXPECTED = [("libero_goal:1", 7, 9), ("libero_10:2", 49, 11)]


def read(path):
    return [(str(r.start.task), r.start.index, len(r.actions)) for r in read_recordings(path)]


@pytest.mark.parametrize(
    "changes",
    [
        {"action": ARRAYS["action"].astype(np.float32)},
        {"suite": np.array(ARRAYS["suite"], dtype=bytes)},
        {"task_id": [1.0, 2.0]},
        {"notes": np.array([{"pickled": "and never loaded"}])},
    ],
)
def test_other_types_and_further_arrays_give_the_same_episodes(tmp_path, monkeypatch, changes):
    np.savez(tmp_path / "a.npz", **ARRAYS | changes)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read(Path("~/a.npz")) == EXPECTED


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"task_id": [1.7, 2]}, "task_id must hold whole numbers"),
        ({"init_state_id": [np.inf, 2]}, "init_state_id must hold whole numbers"),
        ({"offsets": [0, np.nan, 20]}, "offsets must hold whole numbers"),
        ({"upstream_success": ["True", "False"]}, "upstream_success must hold whole numbers"),
        ({"suite": np.array(ARRAYS["suite"], dtype=object)}, "suite is no plain array"),
        ({"action": np.full((20, 7), np.nan)}, "NaN or infinity in episode 0, step 0"),
    ],
)
def test_a_bad_array_is_named(tmp_path, changes, cause):
    np.savez(tmp_path / "a.npz", **ARRAYS | changes)
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "a.npz")


def test_a_damaged_compressed_file_is_refused(tmp_path):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, **ARRAYS)
    content = path.read_bytes()
    path.write_bytes(content[:60] + b"\xff" * 40 + content[100:])
    with pytest.raises(UserError, match=r"not a usable \.npz"):
        read(path)
