from collections import Counter

import pytest

from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.training.curriculum import Cell, Curriculum, make_curriculum

TASK = "libero_goal:0"
LOCKS = {"joint1": 0.25, "joint5": 1.0, "joint6": 0.5}
POOL = {"policy": "scripted", "tasks": {TASK: {"healthy": 1.0, "locks": LOCKS}}}
SUCCESS = {"healthy": 0.75, "lock:joint1": 0, "lock:joint5": 1, "lock:joint6": 0.5}


def headroom(success=SUCCESS, pool=None, **training):
    faults = ["lock:joint1", "lock:panda_joint5", "lock:joint6"]
    changes = {"training": {"faults": faults, "tasks": [TASK], **training}} | (
        {"pool": pool} if pool else {}
    )
    return make_curriculum(Config(changes), [TASK], lambda cell: success[cell.fault]).headroom[TASK]


def test_episodes_follow_the_papers_shares():
    curriculum = Curriculum({"a": {"one": 0.6, "two": 0.2}, "b": {"one": 0.1}}, healthy_share=0.1)
    found = Counter(curriculum.episode(number, per_visit=4, seed=0) for number in range(4000))
    assert sum(n for cell, n in found.items() if cell.task == "a") == 2000
    shares = [found[Cell("a", fault)] / 2000 for fault in ("healthy", "one", "two")]
    assert shares == pytest.approx([0.1, 0.675, 0.225], abs=0.03)


def test_the_pool_is_used_where_it_was_screened_for_the_run():
    assert headroom(success={}, pool=POOL) == {"lock:joint1": 0.75, "lock:joint6": 0.5}
    assert headroom({"lock:joint2": 0.5}, POOL, faults=["lock:joint2"]) == {"lock:joint2": 0.5}
    assert headroom(pool=POOL, method="capable") == {"lock:joint1": 0.75, "lock:joint6": 0.25}


def test_another_policy_is_screened_and_sparse_reward_drops_the_hopeless():
    assert headroom(policy="cloned") == {"lock:joint1": 0.75, "lock:joint6": 0.25}
    assert headroom(policy="cloned", tracking_weight=0) == {"lock:joint6": 0.25}


def test_nothing_to_learn_is_an_error():
    with pytest.raises(UserError, match="no task has a usable fault"):
        headroom(dict.fromkeys(SUCCESS, 1.0), policy="cloned")
    with pytest.raises(UserError, match="no task has a usable fault"):
        headroom(policy="cloned", tasks=[])  # too poor when healthy, and not asked for by name
