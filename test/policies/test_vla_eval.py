"""Against vla-eval's own server."""

import contextlib

import numpy as np
import pytest
from policies.servers import CHUNK, observation, vla_eval_server
from vla_eval import specs

from capable_ros.policies.registry import check_policy, make_policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task, parse_tasks

SEEN = observation()


@contextlib.contextmanager
def connected(settings=None, model=lambda _: CHUNK, **options):
    with vla_eval_server(model, **options) as server:
        config = Config({}).override({"vla_eval": settings})
        policy = make_policy(server.policy, config, Start(Task("libero_goal", 0)))
        with contextlib.closing(policy):
            yield policy, server.requests


def test_a_buffering_server_hands_out_one_action_for_each_observation():
    with connected(chunk_size=8) as (policy, requests):
        assert np.vstack([policy.infer(SEEN) for _ in range(8)]) == pytest.approx(CHUNK)
        assert len(requests) == 1


def test_server_chunk_collects_the_whole_buffer_at_once():
    with connected({"server_chunk": 8}, chunk_size=8) as (policy, requests):
        assert policy.infer(SEEN) == pytest.approx(CHUNK)
        assert len(requests) == 1


def test_a_reset_or_a_new_instruction_empties_the_servers_buffer():
    with connected(chunk_size=8) as (policy, requests):
        first = policy.infer(SEEN)
        policy.reset()
        assert np.array_equal(policy.infer(SEEN), first)
        assert np.array_equal(policy.infer(observation(instruction="stop")), first)
        assert [r["task_description"] for r in requests] == [SEEN.instruction] * 2 + ["stop"]


def test_a_server_gets_only_what_it_asks_for():
    with connected(wishes={"seed": 0}) as (policy, requests):
        policy.infer(SEEN)
    assert list(requests[0]) == ["images", "task_description"]
    assert list(requests[0]["images"]) == ["agentview"]


def test_a_gripper_of_zero_closes_as_in_vla_evals_own_benchmark():
    with connected(model=lambda _: np.zeros(7)) as (policy, _):
        assert policy.infer(SEEN).tolist() == [[0] * 6 + [1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wishes": {"absolute_action": True}}, "emits absolute poses"),
        ({"spec": {"position": specs.POSITION_ABSOLUTE}}, "emits 'absolute_xyz'"),
        ({"spec": {"arm": specs.DimSpec("arm", 7, "joint_positions")}}, "joint-space"),
        ({"spec": {"gripper": specs.GRIPPER_CLOSE_NEG}}, "set vla_eval.gripper to close_negative"),
    ],
)
def test_actions_that_the_server_declares_otherwise_are_refused(options, message):
    with connected(**options) as (policy, requests), pytest.raises(UserError, match=message):
        policy.infer(SEEN)
    assert not requests


def test_openvla_oft_behind_it_serves_one_suite_only():
    tasks = parse_tasks(["libero_goal:0", "libero_10:0"])
    with vla_eval_server(None, name="Pi0ModelServer") as server:
        check_policy(server.policy, Config({}), tasks)
    with (
        vla_eval_server(None, name="OFTModelServer") as server,
        pytest.raises(UserError, match="cannot serve both libero_goal and libero_10"),
    ):
        check_policy(server.policy, Config({}), tasks)
