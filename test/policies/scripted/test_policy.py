from dataclasses import replace

import numpy as np
import pytest

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.policies.base import Observation
from capable_ros.policies.scripted import ScriptedPolicy
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.osc import OscSimulator
from capable_ros.sim.scene import Scene, load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import TRAINING_STARTS_FROM, Start
from capable_ros.sim.tasks import parse_task

CONFIG = Config.load()


def setting(name):
    task = parse_task(name)
    loop = Loop(Simulator(load_scene(task), CONFIG), Method("none", CONFIG))
    return loop, Start(task, TRAINING_STARTS_FROM + 10)


def observation(loop):
    scene, state = loop.simulator.scene, loop.simulator.scene_state()
    return Observation(loop.snapshot, scene.instruction, scene.base_position, scene=state)


@pytest.mark.parametrize(
    "name",
    [
        "libero_goal:0",  # open
        "libero_goal:9",  # a sloping place
        "libero_10:2",  # turn, then carry
        "libero_10:3",  # carry, then close, though the goals are listed the other way
        "libero_10:0",  # two things in one container
        "libero_spatial:9",  # a rim, on a fixture
    ],
)
def test_each_skill_does_its_task_with_time_to_spare(name):
    loop, start = setting(name)
    episode = loop.run(ScriptedPolicy(), start)
    assert episode.success and len(episode.ticks) < 0.6 * start.task.max_steps
    assert episode.clipped == 0


def test_a_plate_is_pushed_and_never_lifted():
    loop, start = setting("libero_goal:5")
    plate, heights = loop.simulator.scene.data.body("plate_1_main"), []
    start = replace(start, index=start.index + 1)
    assert loop.run(ScriptedPolicy(), start, watch=lambda: heights.append(plate.xpos[2])).success
    assert np.ptp(heights) < 0.03


def test_it_works_through_libero_s_own_controller():
    task = parse_task("libero_goal:8")
    loop = Loop(OscSimulator(Scene(task, servo=False), CONFIG), Method("none", CONFIG))
    assert loop.run(ScriptedPolicy(), Start(task, TRAINING_STARTS_FROM)).success


def test_a_missed_grasp_is_tried_again():
    loop, start = setting("libero_object:1")
    cheese, moved = loop.simulator.scene.data.joint("cream_cheese_1_joint0"), []

    def snatch():
        if loop.snapshot.last.action.proposed[6] > 0 and not moved:
            cheese.qpos[0] -= 0.09
            moved.append(True)

    episode = loop.run(ScriptedPolicy(), start, watch=snatch)
    gripper = np.array([tick.action.proposed[6] for tick in episode.ticks])
    assert episode.success and (np.diff(gripper) > 0).sum() == 2


def test_it_sees_the_observation_and_not_the_live_simulation():
    loop, start = setting("libero_object:1")
    policy = ScriptedPolicy()
    loop.reset(policy, start)
    seen = observation(loop)
    chunk = policy.infer(seen)
    loop.reset(policy, replace(start, index=start.index + 1))
    assert chunk.shape == (8, 7) and not np.array_equal(policy.infer(observation(loop)), chunk)
    policy.reset()
    assert np.array_equal(policy.infer(seen), chunk)
    with pytest.raises(UserError, match="simulator's state"):
        policy.infer(replace(seen, scene=None))
