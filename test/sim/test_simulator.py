"""The fast simulation against upstream LIBERO."""

import mujoco
import numpy as np
import pytest

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.policies.recorded import RecordedPolicy, Recording, read_recordings
from capable_ros.policies.scripted import ScriptedPolicy
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.settings import Config
from capable_ros.robot.types import GRIPPER_KEEP
from capable_ros.sim import upstream
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import IDLE_STEPS, Start
from capable_ros.sim.tasks import Task

TASK = Task("libero_spatial", 0)


def run(policy, start, method="none", fault="healthy", **sections):
    config = Config.load().override(sections)
    loop = Loop(Simulator(load_scene(start.task), config), Method(method, config))
    episode = loop.run(policy, start, parse_faults(fault))
    snapshots = [tick.snapshot for tick in episode.ticks[1:]] + [episode.final]
    path = np.array([snapshot.position for snapshot in snapshots])
    return episode, path + loop.simulator.scene.base_position


def test_pinocchio_and_mujoco_agree_on_the_tool():
    simulator = Simulator(load_scene(TASK), Config.load())
    scene, q = simulator.scene, simulator.reset(Start(TASK)).q
    position, _, jacobian = Kinematics(simulator.arm).tool_state(q)
    mujoco.mj_forward(scene.model, scene.data)
    site, theirs = scene.data.site("gripper0_grip_site"), np.zeros((6, scene.model.nv))
    mujoco.mj_jacSite(scene.model, scene.data, theirs[:3], theirs[3:], site.id)
    assert position + scene.base_position == pytest.approx(site.xpos, abs=1e-5)
    assert jacobian == pytest.approx(theirs[:, scene.dofs], abs=1e-5)


def test_start_state_and_free_motion_are_upstreams():
    start, env = Start(TASK, 1, gripper=GRIPPER_KEEP), upstream.make_env(TASK)
    env.seed(start.seed)
    for _ in range(start.index + 1):
        env.reset()
    env.set_init_state(upstream.official_states(TASK)[start.index])
    actions = np.repeat(np.random.default_rng(0).uniform(-0.5, 0.5, (4, 7)), 8, axis=0)
    actions[:, 3:6] /= 4
    padded = np.vstack([np.zeros((IDLE_STEPS, 7)), actions])
    theirs = np.array([env.step(action)[0]["robot0_eef_pos"] for action in padded])[IDLE_STEPS:]

    _, ours = run(RecordedPolicy(Recording(start, actions, None, None)), start)
    assert np.ptp(theirs, axis=0).max() > 0.05
    assert np.linalg.norm(ours[: len(theirs)] - theirs, axis=1).max() < 0.003
    scene = load_scene(TASK)
    for fixture in scene.problem.fixtures_dict.values():
        expected = env.sim.model._model.body(fixture.root_body).pos
        assert scene.model.body(fixture.root_body).pos == pytest.approx(expected)


def test_an_episode_does_not_depend_on_what_ran_before_nor_much_on_sleep():
    first, path = run(ScriptedPolicy(), Start(TASK, 2))
    run(ScriptedPolicy(), Start(TASK, 60, seed=3), "oracle", "lock:joint1+friction:joint2=9")
    assert first.success and np.array_equal(run(ScriptedPolicy(), Start(TASK, 2))[1], path)
    awake, other = run(ScriptedPolicy(), Start(TASK, 2), sim={"sleep": False})
    assert awake.success and np.abs(other[:50] - path[:50]).max() < 0.002


def test_recorded_episodes_replay_and_survive_a_lock(shared):
    recordings = read_recordings(shared / "vla_rollouts" / "vla_jepa.npz")[:5]
    successes, errors = {}, []
    for cell in (("none", "healthy"), ("none", "lock:joint1"), ("capable", "lock:joint1")):
        runs = [run(RecordedPolicy(each), each.start, *cell) for each in recordings]
        successes[cell] = sum(episode.success for episode, _ in runs)
        for (_, path), recording in zip(runs, recordings, strict=True):
            errors.append(np.median(np.linalg.norm(path[:50] - recording.path[:50], axis=1)))
    healthy, unaided, aided = successes.values()
    assert np.median(errors[:5]) < 0.005 and min(healthy, aided) >= 4 and unaided <= 1
