import pytest

from capable_ros.evaluation.pool import Pool, ScreenSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config

WEAK, UNHURT, GOOD = "libero_goal:0", "libero_goal:1", "libero_goal:2"
SUCCESS = {
    "healthy": {WEAK: 0.7, UNHURT: 1.0, GOOD: 0.8},
    "lock:joint1": {UNHURT: 0.0, GOOD: 0.0},
    "lock:joint5": {UNHURT: 1.0, GOOD: 0.9},
    "lock:joint6": {UNHURT: 1.0, GOOD: 0.2},
    "lock:joint7": {UNHURT: 1.0, GOOD: 0.7},
}


def test_the_pool_follows_the_papers_rule():
    pool = Config.load().get(ScreenSettings).pool("scripted", SUCCESS)
    assert list(pool.tasks) == [GOOD] and pool.tasks[GOOD].locks["joint1"] == 0
    assert pool.tasks[GOOD].headroom == pytest.approx({"joint6": 0.6, "joint7": 0.1})
    lenient = Config.load().override({"screen": {"needs_usable_lock": False}})
    assert list(lenient.get(ScreenSettings).pool("scripted", SUCCESS).tasks) == [UNHURT, GOOD]


def test_a_misnamed_joint_is_refused():
    tasks = {GOOD: {"healthy": 1, "locks": {"j2": 0.5}}}
    with pytest.raises(UserError, match="paper's j2"):
        Config.load().override({"pool": {"tasks": tasks}}).get(Pool)
