"""The simulator's driver has the same safety layer as a real arm's."""

import signal

import numpy as np
import pytest
from cell import Cell
from live_graph import live_graph, write_recording

from capable_ros.nodes import convert, topics
from capable_ros.robot.errors import UserError
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.types import JointCommand
from capable_ros.sim.simulator import simulated_arm

WALL = 0.08  # m to the left


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sim")
    settings = {"safety": {"timeout": 1.0}}
    policy = write_recording(folder / "left.npz", np.tile([0, 0.6, 0.1, 0, 0, 0, 0], (30, 1)))
    with live_graph(folder, settings=settings, policy=policy, method="none") as graph:
        yield Cell(graph)


def test_a_paused_stage_ends_the_episode_and_home_respects_a_lock(arm):
    client = arm.client
    states = client.record(topics.JOINT_STATES)
    client.start()
    arm.until_tick(5)
    arm.signal("encoder", signal.SIGSTOP)
    status = client.wait_until_ended()
    with pytest.raises(UserError, match="encoder"):
        client.call(topics.HOME)
    arm.revive("encoder", signal.SIGSTOP)
    assert status.error and "no /heartbeat from encoder, which publishes /estimate" in status.notice
    client.lock("joint1")
    client.wait_until_ready()
    assert client.status.tick == status.tick
    expected = [states[-1].position[0], *simulated_arm().home[1:]]
    client.home()
    client.lock("joint1", False)
    assert abs(expected[0]) > 0.01
    np.testing.assert_allclose(states[-1].position[:7], expected, atol=0.003)


def test_homing_gives_up_on_a_joint_that_cannot_follow(arm):
    client = arm.client
    client.reset(fault="authority:joint1=0@25+damping:joint1=10000@25")
    client.start()
    client.wait_until_ended()
    with pytest.raises(UserError, match="joint1 does not follow"):
        client.home()


def test_references_from_elsewhere_are_held_at_the_box(start_graph):
    box = {"lower": [-1, -1, 0], "upper": [1, WALL, 1]}
    client = start_graph(standalone=True, lockstep=True, settings={"workspace": box}).client
    topic, states = topics.JOINT_REFERENCE, client.record(topics.JOINT_STATES)
    publisher = client.node.create_publisher(topic.kind, topic.name, topic.qos)
    episode = client.start()
    client.wait(lambda: states, "a state")
    start, turn = np.array(states[-1].position[:7]), 0.02 * np.eye(7)[0]
    for tick in range(20):
        command = JointCommand(start + (tick + 1) * turn, 20 * turn, 0.0)
        fields = convert.command_fields(command, "panda_")
        publisher.publish(topic.kind(episode=episode, tick=tick, **fields))
        client.wait(lambda: client.status.tick > tick, "the tick")  # noqa: B023
    assert client.status.overridden and "held at the workspace box: the " in client.status.notice
    points = Kinematics(simulated_arm()).points(np.array(states[-1].position[:7]))
    assert points[:, 1].max() == pytest.approx(WALL, abs=0.001)
