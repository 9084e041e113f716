"""The whole graph in lockstep, over DDS, with each node in its own process."""

import numpy as np
import pytest
from live_graph import live_graph
from rcl_interfaces.srv import DescribeParameters

from capable_msgs.msg import DriverStatus
from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.nodes import topics
from capable_ros.nodes.diagnostics import ERROR, OK
from capable_ros.policies.registry import make_policy
from capable_ros.robot import messages
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.settings import Config
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import parse_task

TASK = "libero_spatial:0"
RECORDED = (topics.SNAPSHOT, topics.CORRECTED_ACTION, topics.ESTIMATE, topics.JOINT_COMMAND)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with live_graph(tmp_path_factory.mktemp("graph"), task=TASK, lockstep=True) as graph:
        yield graph, {t: graph.client.record(t) for t in (*RECORDED, topics.JOINT_REFERENCE)}


@pytest.fixture
def graph(running):
    client = running[0].client
    client.set_method("capable")
    client.set_argument("length", 0)
    client.reset(start_state=0, fault="healthy")
    yield running[0]
    client.stop()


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


def play(client, length):
    client.set_argument("length", length)
    episode = client.start()
    status = client.wait_until_ended()
    assert (status.state, status.tick) == (DriverStatus.FINISHED, length)
    return episode


def test_the_estimate_outlasts_an_episode_until_it_is_reset(graph, seen):
    client = graph.client
    reports = client.record(topics.DIAGNOSTICS)
    client.reset(fault="lock:joint1")
    play(client, 15)

    def health(joint):
        named = [s for r in reports for s in r.status if s.name == f"capable: panda_{joint}"]
        return named[-1] if named else None

    client.wait(lambda: health("joint1") and health("joint1").level == ERROR, "the diagnosis")
    assert "joint1 does not move" in health("joint1").message
    assert health("joint2").level == OK

    client.reset(forget=False)
    (kept,) = seen(topics.ESTIMATE, play(client, 1), 1)
    client.reset(forget=True)
    (fresh,) = seen(topics.ESTIMATE, play(client, 1), 1)
    assert not kept.restarted and messages.read_estimate(kept).capability[0].min() < 0.5
    assert fresh.restarted and messages.read_estimate(fresh).capability.min() > 0.8


def test_only_the_oracle_listens_to_the_fault_before_the_injector(graph):
    client = graph.client

    def listeners():
        faults = [t for t, kinds in client.node.get_topic_names_and_types() if "Fault" in kinds[0]]
        assert sorted(faults) == ["/faults", "/kept_locks", "/locks", "/planned_faults"]
        found = [info for t in faults for info in client.node.get_subscriptions_info_by_topic(t)]
        return {info.node_name for info in found} - {"driver"}

    client.set_method("oracle")
    client.reset()
    client.wait(lambda: listeners() == {"lock_injector", "encoder"}, "the oracle to listen")
    for method in ("capable", "classical", "none"):
        client.set_method(method)
        play(client, 1)
        client.wait(lambda: listeners() == {"lock_injector"}, "only the injector to listen")


def test_mistakes_are_named_and_nothing_moves(graph):
    client = graph.client
    client.wait_until_ready()
    states, episode = client.record(topics.JOINT_STATES), client.status.episode
    client.wait(lambda: states, "a joint state")
    for mistake, cause in [
        (lambda: client.lock("j2"), "The paper's j2 is 'joint3'"),
        (lambda: client.lock("panda_joint8"), "no joint 'panda_joint8'"),
        (lambda: client.reset(task="libero_objects:0"), "Did you mean 'libero_object'"),
        (lambda: client.reset(start_state=-2), "start_state must be"),
        (lambda: client.reset(fault="stuck:joint3"), "no fault family 'stuck'"),
        (lambda: client.set_method("capabel"), "Did you mean 'capable'"),
        (lambda: client.set_argument("config", "other.yaml"), "read-only"),
    ]:
        with pytest.raises(UserError, match=cause):
            mistake()
    client.wait_until_ready()
    assert (client.status.episode, client.status.state) == (episode, DriverStatus.IDLE)
    assert len({tuple(state.position) for state in states}) == 1


def test_a_physical_lock_is_not_reported_as_released(graph):
    graph.client.reset(fault="lock:joint2")
    graph.client.wait_until_ready()
    with pytest.raises(UserError, match="panda_joint2 has a physical lock"):
        graph.client.lock("joint2", locked=False)


def test_an_unlock_says_when_the_next_episode_locks_the_joint_again(graph):
    graph.client.reset(fault="softlock:joint2")
    graph.client.wait_until_ready()
    assert "each episode injects softlock:joint2" in graph.client.lock("joint2", locked=False)


def test_a_lock_outlasts_a_restart_of_the_injector(graph, seen):
    client = graph.client
    kept, beats = client.record(topics.KEPT_LOCKS), client.record(topics.HEARTBEAT)
    client.lock("joint2")
    client.wait(lambda: kept and kept[-1].faults, "the driver's copy")
    graph.processes.running["lock_injector"].kill()
    graph.processes.running["lock_injector"].wait()
    graph.processes.start("lock_injector")
    pid = graph.processes.running["lock_injector"].pid
    client.wait(lambda: sum(beat.pid == pid for beat in beats) > 1, "the new injector")

    def travel():
        client.reset()
        references = seen(topics.JOINT_REFERENCE, play(client, 5), 5)
        return np.ptp([messages.read_command(message).position[1] for message in references])

    assert travel() == 0
    client.lock("joint2", locked=False)
    assert travel() > 0


def test_parameters_carry_descriptions_and_ranges(graph):
    service = topics.Service("controller/describe_parameters", DescribeParameters)
    (rate,) = graph.client.request(service, names=["controller.yield_rate"]).descriptors
    assert rate.description and rate.read_only
    assert [(span.from_value, span.to_value) for span in rate.floating_point_range] == [(0, 1)]


def test_a_nan_action_stops_its_own_graph_and_no_other(graph, start_graph):
    other = start_graph(
        domain=graph.domain, namespace="cell/b", policy="nodes.broken:NanPolicy", lockstep=True
    ).client
    states, faults = other.record(topics.JOINT_STATES), graph.client.record(topics.FAULTS)
    other.wait(lambda: states, "a joint state")
    other.lock("joint3")
    graph.client.start()
    other.start()
    status = other.wait_until_ended()
    assert (status.state, status.error, status.tick) == (DriverStatus.STOPPED, True, 0)
    assert "NaN" in status.notice
    assert len({tuple(state.position) for state in states}) == 1
    assert graph.client.wait_until_ended().success
    assert faults and not any(message.faults for message in faults)
