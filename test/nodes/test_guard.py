"""What stops the arm, with the default timeout and speed scale, on franka-sim."""

import signal

import numpy as np
import pytest
from cell import cell, sideways
from franka_sim_fixture import REFLEX, until

from capable_ros.nodes import convert, topics
from capable_ros.nodes.graph import STAGES

SIGNALS = pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL], ids=lambda n: n.name)


@pytest.fixture(scope="module")
def arm(request, tmp_path_factory):
    with cell(tmp_path_factory.mktemp("stops"), request.param, sideways()) as running:
        yield running


@pytest.fixture(autouse=True)
def stopped_afterwards(arm):
    yield
    if not arm.ended:
        arm.client.stop()


def on(*drivers):
    return pytest.mark.parametrize("arm", drivers, indirect=True, scope="module")


def assert_stays_put(arm):
    arm.client.wait_until_ready()
    since = arm.sim.now
    until(lambda: arm.sim.now > since + 200)
    log = arm.sim.log(since)
    assert arm.ended and np.ptp(log.q, axis=0).max() < 1e-3 and REFLEX not in log.mode


@on("libfranka")
@SIGNALS
@pytest.mark.parametrize("stage", STAGES)
def test_a_lost_stage_stops_the_arm(arm, stage, number):
    arm.get_moving()
    try:
        slowing, _ = arm.interrupt(lambda: arm.signal(stage, number))
        notice = arm.client.wait_until_ended().notice
    finally:
        arm.revive(stage, number)
    assert slowing <= 200
    assert f"no /heartbeat from {stage}" in notice
    assert_stays_put(arm)


@on("libfranka")
@pytest.mark.parametrize(
    "topic", [topics.JOINT_STATES, topics.JOINT_REFERENCE], ids=lambda t: t.name
)
def test_a_second_publisher_stops_the_arm(arm, topic):
    client = arm.client
    publisher = client.node.create_publisher(topic.kind, topic.name, topic.qos)
    client.wait(publisher.get_subscription_count, "the driver to listen")
    arm.get_moving()
    message = topic.kind(name=convert.joint_names("fr3_"), position=[0.0] * 7, velocity=[0.0] * 7)
    if topic is topics.JOINT_REFERENCE:
        message.episode = client.status.episode
    arm.interrupt(lambda: publisher.publish(message))
    client.node.destroy_publisher(publisher)
    notice = client.wait_until_ended().notice
    assert notice.startswith(f"/{topic.name}") and "conflict" in notice
    assert_stays_put(arm)


@on("libfranka")
def test_the_default_speed_is_a_quarter_for_the_tick_and_the_stop_service_stops(arm):
    snapshots = arm.client.record(topics.SNAPSHOT)
    arm.get_moving()
    times = [m.header.stamp.sec + m.header.stamp.nanosec / 1e9 for m in snapshots[-3:]]
    assert times[-1] - times[0] > 0.3
    assert arm.interrupt(arm.client.stop)[0] <= 200
    assert_stays_put(arm)


@on("libfranka", "panda")
@pytest.mark.parametrize(
    "number", [signal.SIGSTOP, signal.SIGKILL, signal.SIGINT], ids=lambda n: n.name
)
def test_a_lost_driver_or_ctrl_c_stops_the_arm(arm, number):
    names = list(arm.graph.processes.running) if number == signal.SIGINT else ["driver"]
    arm.get_moving()
    since = arm.sim.now
    try:
        slowing, _ = arm.interrupt(lambda: [arm.signal(name, number) for name in names])
        log = arm.sim.log(since)
    finally:
        for name in names:
            arm.revive(name, number)
    assert slowing <= 200
    assert np.ptp(log.q[-20:], axis=0).max() < 1e-4 and REFLEX not in log.mode
    assert_stays_put(arm)
