import os
import subprocess
import sys

import pytest
from bag_builder import T0, array, commands, states, write_bag
from live_graph import PATIENCE, domain_environment
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from capable_ros.nodes import topics
from capable_ros.nodes.client import GraphClient
from capable_ros.robot.messages import nanoseconds

STATES, COMMANDS = states(seconds=1), commands(seconds=1, form=array)


@pytest.fixture
def client(domain):
    with GraphClient(domain=domain, timeout=PATIENCE) as client:
        yield client


@pytest.fixture
def play(tmp_path, domain, client):
    """Plays a bag that was written topic by topic, and returns the status and the errors."""
    bag = write_bag(tmp_path / "bag", COMMANDS + STATES, "sqlite3", "message")
    environment = os.environ | domain_environment(domain, tmp_path)

    def run(*words):
        command = [sys.executable, "-m", "capable_ros", "bag", "play", bag, *words]
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, text=True
        ) as player:
            client.wait(lambda: player.poll() is not None, "the player")
            return player.returncode, player.stderr.read()

    return run


def listen(client, kind, name, qos=None):
    heard = []
    client.node.create_subscription(kind, name, heard.append, qos or QoSProfile(depth=100))
    return heard


def test_every_message_is_republished_with_the_bags_clock(client, play):
    heard = listen(client, JointState, "/joint_states")
    clock = listen(client, Clock, "/clock", topics.SAMPLED)
    assert play("--rate", "2") == (0, "")
    client.wait(lambda: len(heard) == len(STATES), "every state", timeout=10)
    assert [list(m.position) for m in heard] == [list(e.message.position) for e in STATES]
    times = [nanoseconds(message.clock) for message in clock]
    assert times == sorted(times)
    assert T0 <= times[0] < times[-1] <= STATES[-1].time


def test_no_command_is_played_to_a_live_robot(client, play):
    client.node.create_publisher(JointState, "/franka/joint_states", 1)
    moved = listen(client, Float64MultiArray, "/joint_commands")
    aside = listen(client, Float64MultiArray, "/aside/joint_commands")
    status, error = play()
    assert status == 2
    assert "live publishes /franka/joint_states" in error
    assert play("--namespace", "aside", "--rate", "9") == (0, "")
    client.wait(lambda: len(aside) == len(COMMANDS), "every command", timeout=10)
    assert moved == []
