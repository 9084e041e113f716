"""The launch files under ROS's own `ros2`, wherever that is installed."""

import contextlib
import os
import signal
import subprocess

import numpy as np
import pytest
from live_graph import PATIENCE, domain_environment

from capable_ros.nodes import convert, topics
from capable_ros.nodes.client import GraphClient
from capable_ros.robot import messages
from capable_ros.robot.types import JointCommand

pytest.importorskip("launch_ros")

LOCK = ("service", "call", "/lock_joint", "capable_msgs/srv/LockJoint")


@pytest.fixture
def ros2(tmp_path, domain):
    """Runs a `ros2` command to its end."""
    environment = os.environ | domain_environment(domain, tmp_path)

    def run(*words):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(["ros2", *words], env=environment, timeout=PATIENCE, **options)

    return run


@contextlib.contextmanager
def launched(folder, domain, nodes, *words, namespace=""):
    """Gives a client of the launched graph, and checks that Ctrl-C ends every node cleanly."""
    log = folder / "launch.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            ["ros2", "launch", "capable_ros", *words],
            env=os.environ | domain_environment(domain, folder),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # A shell's background job inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def check():
        assert process.poll() is None, log.read_text()

    try:
        with GraphClient(namespace, domain=domain, timeout=PATIENCE, check=check) as client:
            client.wait_until_ready()
            yield client
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
        status = process.wait(PATIENCE)
    assert (status, log.read_text().count("process has finished cleanly")) == (0, nodes), (
        log.read_text()
    )


def test_the_launched_graph_recovers_from_a_lock_that_ros2_requests(ros2, tmp_path, domain):
    with launched(tmp_path, domain, 7, "panda_recovery.launch.py", "lockstep:=true") as client:
        references, faults = client.record(topics.JOINT_REFERENCE), client.record(topics.FAULTS)
        assert "success=True" in ros2(*LOCK, "{joint: panda_joint3}").stdout
        client.start()
        assert client.wait_until_ended().success
        assert np.ptp([messages.read_command(m).position[2] for m in references]) == 0
        assert "success=True" in ros2(*LOCK, "{joint: panda_joint3, locked: false}").stdout
        client.wait(lambda: not faults[-1].faults, "the release")


def test_the_simulator_alone_follows_a_published_reference(tmp_path, domain):
    words = ("panda_sim.launch.py", "namespace:=twin", "lockstep:=true")
    with launched(tmp_path, domain, 1, *words, namespace="twin") as client:
        states, topic = client.record(topics.JOINT_STATES), topics.JOINT_REFERENCE
        publisher = client.node.create_publisher(topic.kind, topic.name, topic.qos)
        client.wait(lambda: states, "a joint state")
        target, episode = np.array(states[-1].position[:7]) + 0.01, client.start()
        fields = convert.command_fields(JointCommand(target, np.zeros(7), 0.0), "panda_")
        for tick in range(8):
            publisher.publish(topic.kind(episode=episode, tick=tick, **fields))
        client.wait(lambda: np.allclose(states[-1].position[:7], target, atol=1e-3), "the motion")


@pytest.mark.parametrize(
    ("word", "cause"), [("dryrun:=true", "'dry_run'"), ("task:=libero_object:12", "no task '12'")]
)
def test_a_bad_argument_starts_no_process(ros2, word, cause):
    done = ros2("launch", "capable_ros", "panda_recovery.launch.py", word)
    assert done.returncode != 0 and cause in done.stdout
    assert "process started" not in done.stdout and "Traceback" not in done.stdout
