from itertools import groupby

import numpy as np
import pytest

from capable_ros.evaluation.plan import Plan
from capable_ros.networks.checkpoint import Checkpoint, Part
from capable_ros.robot.errors import UserError
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config


def plan(checkpoints=(), config=None, **choices):
    return Plan((config or Config.load()).override({"eval": choices}), checkpoints)


def test_each_scene_comes_once_and_each_start_meets_every_method_in_a_row():
    jobs = list(plan(episodes=2).jobs())
    assert len(jobs) == len({job.key for job in jobs}) == 40 * 2 * 2 * 2
    assert len(list(groupby(job.start.task for job in jobs))) == 40
    assert len(list(groupby(job.start for job in jobs))) == 80


def test_training_starts_are_never_evaluation_starts():
    evaluation, training = (
        {job.start for job in plan(tasks=["libero_10:0"], episodes=10_000, starts=starts).jobs()}
        for starts in ("evaluation", "training")
    )
    assert len(training) == 10_000 and not evaluation & training


def test_the_pool_gives_the_tasks_unless_they_are_named():
    pool = Config.load().override(
        {"pool": {"tasks": {"libero_goal:3": {"healthy": 1, "locks": {}}}}}
    )
    assert list(map(str, plan(config=pool).episodes)) == ["libero_goal:3"]
    assert list(map(str, plan(config=pool, tasks=["libero_10:1"]).episodes)) == ["libero_10:1"]


def test_two_recordings_of_one_start_are_both_played(tmp_path):
    file, actions = tmp_path / "twice.npz", np.outer([0.1, 0.2], np.ones(7))
    where = {"suite": ["libero_goal"] * 2, "task_id": [0, 0], "init_state_id": [3, 3]}
    np.savez(file, action=actions, offsets=[0, 1, 2], **where)
    jobs = plan(policy=f"recorded:{file}", methods=["none"], faults=["healthy"]).jobs()
    found = [(job.key.episode, job.start.index, job.recording.actions[0, 0]) for job in jobs]
    assert found == [(3, 3, 0.1), (53, 3, 0.2)]


def test_checkpoints_go_to_their_own_method_and_a_copy_counts_once(tmp_path):
    folders = [tmp_path / name for name in ("a", "b", "copy")]
    for folder, weights in zip(folders, (b"1", b"2", b"1"), strict=True):
        Checkpoint(folder, "paper", {"encoder": Part(weights, b"")}).save()
    methods = plan(folders, methods=["paper", "capable"]).methods
    assert [(name, bool(digest)) for name, digest in methods] == [
        ("capable", False),
        ("paper", True),
        ("paper", True),
    ]
    with pytest.raises(UserError, match="--method does not list"):
        plan(folders)


@pytest.mark.parametrize(
    "file", sorted(resource("config", "presets").iterdir()), ids=lambda file: file.stem
)
def test_every_preset_gives_a_plan(file):
    assert next(Plan(Config.load(file)).jobs())
