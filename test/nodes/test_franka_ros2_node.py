"""The franka_ros2 back end over DDS, against a stand-in for that stack."""

import contextlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from cell import Cell, cell_settings, reach_and_carry
from live_graph import domain_environment, free_domain, live_graph, write_recording

from capable_ros.drivers.settings import (
    SOFT_DAMPING,
    SOFT_STIFFNESS,
    FrankaRos2Settings,
    HardwareSettings,
)
from capable_ros.nodes import topics
from capable_ros.nodes.franka_ros2.backend import check_setup
from capable_ros.robot.errors import UserError
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config, read_yaml

FRANKA_MSGS = bool(find_spec("franka_msgs"))
needs_franka_msgs = pytest.mark.skipif(not FRANKA_MSGS, reason="franka_msgs is not installed")
ARM_ALONE = {
    "franka_ros2": {"services": False},
    "hardware": {"gripper": False, "tool": {"xyz": [0, 0, 0.15], "rpy": [0, 0, 0]}},
}
IDLE_TICKS = 25


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("franka_ros2")
    actions = np.vstack([np.zeros((IDLE_TICKS, 7)), reach_and_carry()[:55]])
    settings = cell_settings(safety={"timeout": 1.5}, **{} if FRANKA_MSGS else ARM_ALONE)
    with contextlib.ExitStack() as stack:
        domain = stack.enter_context(free_domain())
        stand_in = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("franka_ros2_stand_in.py"), "/left"],
            env=os.environ | domain_environment(domain, folder),
            stdin=subprocess.PIPE,
            text=True,
        )
        stack.enter_context(stand_in)
        graph = live_graph(
            folder,
            domain=domain,
            settings=settings,
            driver="franka_ros2",
            namespace="left",
            speed_scale="1",
            policy=write_recording(folder / "actions.npz", actions),
        )
        cell = Cell(stack.enter_context(graph))
        cell.tell = lambda mode: print(mode, file=stand_in.stdin, flush=True)
        cell.relayed = cell.client.record(topics.JOINT_STATES)  # franka_bringup's, not ours
        yield cell


def test_a_soft_loaded_arm_follows_without_drift_and_recovers_from_a_lock(running):
    healthy, locked = running.run("capable"), running.run("capable", "softlock:joint3")
    assert healthy.status.notice == locked.status.notice == "the policy has ended"
    assert np.linalg.norm(healthy.path[-1] - healthy.path[IDLE_TICKS]) > 0.2
    assert np.abs(healthy.reference[IDLE_TICKS - 1] - healthy.reference[5]).max() < 1e-3
    assert healthy.capability.min() > 0.5
    assert locked.distance(healthy) < 10
    assert np.ptp(locked.reference[:, 2]) == 0 < np.ptp(healthy.q[:, 2]) - 0.1


@pytest.mark.parametrize(
    ("mode", "words"),
    [("silent", "is stale"), ("frozen", "is frozen"), ("nan", "NaN"), ("doubled", "in conflict")],
)
def test_bad_joint_states_stop_the_arm_for_good(running, mode, words):
    client, relayed = running.client, running.relayed
    moving = IDLE_TICKS + 4
    run = running.run("capable", events=[(moving, lambda: running.tell(mode))])
    running.tell("live")
    assert run.status.error and words in run.status.notice
    assert "/left/franka/joint_states" in run.status.notice
    assert run.capability.min() > 0.5
    client.wait_until_ready()
    since = len(relayed)
    client.wait(lambda: len(relayed) > since + 25, "the arm's states")
    assert np.abs(relayed[-1].velocity).max() < 0.02
    assert (client.status.state, client.status.tick) == (run.status.STOPPED, run.status.tick)


@needs_franka_msgs
def test_the_hand_the_robots_tool_and_recovery(running):
    client = running.client
    episodes = client.record(topics.EPISODE)
    run = running.run("none", events=[(IDLE_TICKS + 45, lambda: running.tell("reflex"))])
    fingers = [sum(snapshot.fingers) for snapshot in running.seen(topics.SNAPSHOT)]
    assert (fingers[IDLE_TICKS + 30], fingers[-1]) == pytest.approx((0.079, 0.03))
    assert episodes[-1].tool[11] == 0.15
    assert run.status.error and "capable recover" in run.status.notice
    assert "recovered from cartesian_reflex" in client.recover()
    running.home()


def test_the_shipped_controller_has_the_gains_that_the_driver_assumes():
    shipped = read_yaml(resource("config", "franka_ros2_controllers.yaml"))["/**"]
    name = Config.load().get(FrankaRos2Settings).controller
    gains = shipped[name]["ros__parameters"]["gains"].values()
    assert [joint["p"] for joint in gains] == SOFT_STIFFNESS.tolist()
    assert [joint["d"] for joint in gains] == SOFT_DAMPING.tolist()


def test_a_hand_that_cannot_be_reached_is_refused():
    config = Config.load().override({"franka_ros2": {"services": False}})
    with pytest.raises(UserError, match=r"set hardware\.gripper to false"):
        check_setup(config.get(HardwareSettings), config.get(FrankaRos2Settings))
