import pytest

from capable_ros.evaluation.identity import method_identities
from capable_ros.evaluation.plan import Plan
from capable_ros.evaluation.worker import run_job
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config


def test_weights_other_than_the_runs_are_refused():
    choices = {"methods": ["capable"], "tasks": ["libero_spatial:0"]}
    plan = Plan(Config.load().override({"eval": choices}))
    identity = method_identities(plan.methods)
    identity["method capable"]["checkpoint"] = "0123456789ab"
    with pytest.raises(UserError, match=r"capable\.checkpoint was '0123456789ab'"):
        run_job("a run", identity, next(plan.jobs()))


def test_a_hold_limit_ends_the_episode_as_a_failure():
    choices = {"methods": ["oracle"], "faults": ["lock:joint4"], "tasks": ["libero_spatial:0"]}
    plan = Plan(Config.load().override({"eval": choices | {"hold_limit": 0.5}}))
    row, _ = run_job("a held run", {}, next(plan.jobs()))
    assert (row["success"], row["held"], row["held_ticks"]) == (False, True, 10)
