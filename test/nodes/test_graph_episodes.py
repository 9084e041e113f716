"""The whole graph in lockstep, over DDS, with each node in its own process."""

import numpy as np
import pytest
from live_graph import live_graph

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.nodes import topics
from capable_ros.policies.registry import make_policy
from capable_ros.robot import messages
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.settings import Config
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import parse_task

TASK = "libero_spatial:0"
LENGTH = 130
RECORDED = (topics.SNAPSHOT, topics.CORRECTED_ACTION, topics.ESTIMATE, topics.JOINT_COMMAND)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with live_graph(tmp_path_factory.mktemp("graph"), task=TASK, lockstep=True) as graph:
        yield graph, {t: graph.client.record(t) for t in (*RECORDED, topics.JOINT_REFERENCE)}


@pytest.fixture
def graph(running):
    yield running[0]
    running[0].client.stop()


@pytest.fixture
def seen(running):
    """`seen(topic, episode, count)`: the episode's messages, once there are `count` of them."""
    graph, logs = running

    def of(topic, episode, count):
        def found():
            return [message for message in logs[topic] if message.episode == episode]

        graph.client.wait(lambda: len(found()) >= count, f"{count} messages on {topic.name}")
        return found()

    return of


@pytest.mark.parametrize(
    ("method", "fault", "index"),
    [("capable", "lock:joint1", 0), ("oracle", "softlock:joint3@10-30", 1)],
)
def test_lockstep_equals_the_plain_loop(graph, seen, method, fault, index):
    graph.client.set_method(method)
    graph.client.reset(start_state=index, fault=fault)
    number = graph.client.start()
    status = graph.client.wait_until_ended()

    config, start = Config.load(), Start(parse_task(TASK), index)
    loop = Loop(Simulator(load_scene(start.task), config), Method(method, config))
    expected = loop.run(make_policy("scripted", config, start), start, parse_faults(fault))
    assert (status.success, status.tick) == (expected.success, len(expected.ticks))
    assert status.tick > 50
    logs = [seen(topic, number, status.tick) for topic in RECORDED]
    for tick, snapshot, action, estimate, command in zip(expected.ticks, *logs, strict=True):
        same = np.testing.assert_array_equal
        same(messages.read_snapshot(snapshot).q, tick.snapshot.q)
        same(messages.read_action(action).executed, tick.action.executed)
        same(messages.read_estimate(estimate).capability, tick.estimate.capability)
        same(messages.read_estimate(estimate).latent, tick.estimate.latent)
        same(messages.read_command(command).position, tick.command.position)
