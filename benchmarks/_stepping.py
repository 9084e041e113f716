"""CPU time to step through one episode, in upstream LIBERO and in our simulation."""

import time

import numpy as np

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Episode, Loop
from capable_ros.policies.registry import make_policy
from capable_ros.robot.settings import Config
from capable_ros.sim import upstream
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import IDLE_STEPS, Start
from capable_ros.sim.tasks import Task


def seconds_a_step(task: Task, config: Config) -> tuple[float, float]:
    """Upstream's and ours, over a whole episode of the scripted policy, with success checked."""
    simulator, start = Simulator(load_scene(task), config), Start(task)
    policy = make_policy("scripted", config, start)
    episode = Loop(simulator, Method("none", config)).run(policy, start)
    steps = len(episode.ticks)
    return _upstream(task, episode) / steps, _ours(simulator, episode) / steps


def _upstream(task: Task, episode: Episode) -> float:
    """For `env.step` alone on the episode's actions, without cameras and once it is warm."""
    env = upstream.make_env(task)
    env.set_init_state(upstream.official_states(task)[0])
    for _ in range(IDLE_STEPS):
        env.step(np.array([0, 0, 0, 1e-6, 0, 0, -1.0]))  # a rotation, so that its code is compiled
    begin = time.process_time()
    for tick in episode.ticks:
        env.step(tick.action.executed)
    seconds = time.process_time() - begin
    env.close()
    return seconds


def _ours(simulator: Simulator, episode: Episode) -> float:
    simulator.reset(Start(simulator.scene.task))
    begin = time.process_time()
    for tick in episode.ticks:
        simulator.step(tick.command)
    return time.process_time() - begin
