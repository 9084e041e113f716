"""Our pictures and state vectors against what upstream LIBERO observes in the same state."""

import math

import numpy as np
import pytest

from capable_ros.control.history import History
from capable_ros.policies.base import Observation
from capable_ros.policies.registry import make_policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim import upstream
from capable_ros.sim.cameras import CAMERAS, check_cameras, render
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task

STOVE = Task("libero_goal", 7)  # its burner lights up, which no qpos shows by itself


@pytest.fixture(scope="module")
def pairs():
    """Our observation and upstream's: at the start, and with the stove on and the wrist turned."""
    simulator = Simulator(load_scene(STOVE), Config({}))
    scene = simulator.scene
    simulator.reset(Start(STOVE))
    size = {"camera_heights": 256, "camera_widths": 256}
    env = upstream.make_env(STOVE, use_camera_obs=True, has_offscreen_renderer=True, **size)
    env.seed(0)
    env.reset()
    flat = [np.concatenate([[0], scene.data.qpos, scene.data.qvel])]
    states = [(simulator.state(), simulator.scene_state())]
    scene.data.joint("flat_stove_1_button").qpos = 1.0
    scene.data.qpos[scene.qpos] += [0.2, 0.1, -0.1, 0.2, 0.3, -0.4, -3.4]
    flat.append(np.concatenate([[0], scene.data.qpos, scene.data.qvel]))
    states.append((simulator.state(), simulator.scene_state()))
    theirs = [env.set_init_state(state) for state in flat]
    env.close()
    history = History(simulator.arm, 0.05)
    ours = [
        Observation(history.step(arm), scene.instruction, scene.base_position, render(s, CAMERAS))
        for arm, s in states
    ]
    return list(zip(ours, theirs, strict=True))


def upstream_state(raw):
    *axis, w = raw["robot0_eef_quat"]
    rotation = np.array(axis) * 2 * math.acos(w) / math.sqrt(1 - w * w)
    return np.concatenate([raw["robot0_eef_pos"], rotation, raw["robot0_gripper_qpos"]])


def test_openvla_oft_is_sent_upstreams_observation(pairs):
    policy = make_policy("openvla_oft:http://127.0.0.1:1", Config({}), Start(STOVE))
    for ours, raw in pairs:
        images = policy.images(ours)
        assert np.array_equal(images["full_image"], raw["agentview_image"][::-1, ::-1])
        assert np.array_equal(images["wrist_image"], raw["robot0_eye_in_hand_image"][::-1, ::-1])
        assert policy.conventions.state.vector(ours) == pytest.approx(upstream_state(raw), abs=1e-9)


@pytest.mark.parametrize("antipodal", [True, False])
def test_vla_eval_is_sent_what_its_own_benchmark_makes(pairs, antipodal):
    from unittest.mock import Mock

    from policies.servers import CHUNK, vla_eval_server
    from vla_eval.benchmarks.libero.benchmark import LIBEROBenchmark

    wishes = {"send_wrist_image": True, "send_state": True, "quat_no_antipodal": not antipodal}
    benchmark = LIBEROBenchmark(**wishes)
    benchmark._env = Mock(robots=[Mock(controller=Mock(ee_pos=[0] * 3, ee_ori_mat=np.eye(3)))])
    with vla_eval_server(lambda _: CHUNK, wishes=wishes) as server:
        policy = make_policy(server.policy, Config({}), Start(STOVE))
        for ours, raw in pairs:
            policy.infer(ours)
            sent, theirs = (
                server.requests[-1],
                benchmark.make_obs(raw, {"name": "turn on the stove"}),
            )
            assert list(sent["images"]) == list(theirs["images"])
            for key, image in theirs["images"].items():
                assert np.array_equal(sent["images"][key], image)
            assert sent["task_description"] == theirs["task_description"]
            assert sent["states"] == pytest.approx(theirs["states"], abs=2e-7)  # theirs is float32
        policy.close()


def test_the_pictures_show_the_scene_upright(pairs):
    (start, _), (later, _) = pairs
    view = start.images["agentview"].astype(int)
    wood = view[..., 0] - view[..., 2] > 15
    assert wood[200:].mean() > 0.7 > wood[:40].mean()

    def glowing(observation):
        red, green, _ = observation.images["agentview"].astype(int).transpose(2, 0, 1)
        return (red - green > 80).sum()

    assert glowing(start) == 0 and glowing(later) > 40


def test_an_unknown_camera_is_refused_with_the_choices():
    with pytest.raises(UserError, match=r"no simulated camera 'side'.*agentview, wrist"):
        check_cameras(["wrist", "side"])
