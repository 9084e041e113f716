"""An episode for a `Follower` to replay."""

from functools import cache

import numpy as np

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.policies.base import Observation
from capable_ros.policies.registry import make_policy
from capable_ros.robot.settings import Config
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import parse_task

TASK = "libero_object:0"  # a basket forgives the millimetres by which a replay strays
START = Start(parse_task(TASK))


@cache
def demonstrate(kind):
    """The scripted policy's episode, with its states as a client of `kind` would send them."""
    config, scene = Config({}), load_scene(START.task)
    loop = Loop(Simulator(scene, config), Method("none", config))
    episode = loop.run(make_policy("scripted", config, START), START)
    assert episode.success
    scheme = "http" if kind == "openvla_oft" else "ws"
    state = make_policy(f"{kind}:{scheme}://127.0.0.1:1", config, START).conventions.state
    states = [state.vector(Observation(t.snapshot, "", scene.base_position)) for t in episode.ticks]
    return np.array(states), np.array([tick.action.proposed for tick in episode.ticks])
