"""Recording a real graph, and getting its latents back offline and in a replay."""

import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from bag_builder import summary
from live_graph import PATIENCE, domain_environment, live_graph
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from capable_ros.bags.bag import Bag
from capable_ros.bags.writer import BagWriter
from capable_ros.cli.main import main
from capable_ros.nodes import topics
from capable_ros.robot.errors import UserError
from capable_ros.robot.resources import resource as shipped

CAPABLE = (sys.executable, "-m", "capable_ros")
LENGTH = 30
KEPT = topics.KEPT.depth  # earlier ticks that a late recorder is handed


def run_episode(client):
    client.start()
    return client.wait_until_ended()


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A graph, and its bag of three episodes. The estimate is reset after the second only."""
    folder = tmp_path_factory.mktemp("run")
    arguments = {"lockstep": True, "length": LENGTH, "namespace": "/cell", "record": folder / "bag"}
    with live_graph(folder, fault="lock:joint2@10", **arguments) as graph:
        client = graph.client
        live = client.record(topics.ESTIMATE)
        run_episode(client)
        client.reset(fault="lock:joint2", forget=False)
        run_episode(client)
        client.reset(fault="healthy")
        client.lock("joint4")
        run_episode(client)
        client.wait(lambda: len(live) == 3 * LENGTH, "every estimate")
        assert np.ptp([estimate.latent for estimate in live], axis=0).max() > 0.01
        graph.may_end.add("recorder")
        graph.processes.running["recorder"].send_signal(signal.SIGINT)
        assert graph.processes.running["recorder"].wait(PATIENCE) == 0
        yield graph, (folder / "bag").rename(folder / "first"), list(live)


def test_the_bag_describes_itself_to_other_readers(recorded):
    graph, bag, live = recorded
    with AnyReader([bag]) as reader:  # it knows no types but those that the bag defines
        found = {name: [] for name in reader.topics}
        for connection, _, data in reader.messages():
            found[connection.topic].append(reader.deserialize(data, connection.msgtype))
        offered = {each.topic: each.ext.offered_qos_profiles[0] for each in reader.connections}
    assert [list(each.latent) for each in found["/cell/estimate"]] == [list(e.latent) for e in live]
    assert len(found["/cell/joint_states"]) > 3 * LENGTH
    assert offered["/cell/episode"].durability.name == "TRANSIENT_LOCAL"
    assert offered["/cell/joint_states"].durability.name == "VOLATILE"
    with (bag / "bag_0.mcap").open("rb") as stream:
        channels = make_reader(stream, validate_crcs=True).get_summary().channels.values()
    if os.environ.get("ROS_DISTRO") != "humble":  # which has no type hashes
        for channel in channels:
            publisher, *_ = graph.client.node.get_publishers_info_by_topic(channel.topic)
            assert channel.metadata["topic_type_hash"] == str(publisher.topic_type_hash)


def test_offline_evaluation_gives_the_live_latents_and_scores_the_faults(recorded):
    found = summary(recorded[1], "capable")
    assert (found["ticks"], found["cut_short"]) == (3 * LENGTH, False)
    assert found["live_latent_difference"] <= 1e-5
    score = found["detection"]
    assert [fault["fault"] for fault in score["faults"]] == ["lock:joint2", "softlock:joint4"]
    assert score["misses"] == 0


def test_a_checkpoint_without_capability_neither_clears_the_arm_nor_misses(recorded, tmp_path):
    folders = [shipped("models", name) for name in ("capable", "paper")]
    words = ["bag", "eval", recorded[1], "--checkpoint", *folders, "--out", tmp_path]
    assert main(list(map(str, words))) == 0
    capable, paper = json.loads((tmp_path / "summary.json").read_text())["runs"]
    assert capable["events"] and capable["detection"]["faults"]
    assert paper["prediction"] and not paper["estimates_capability"] and not paper["detection"]
    page = (tmp_path / "report.html").read_text()
    assert page.count("<img") == 3 and "No impairment" not in page


def test_our_messages_are_read_from_a_bag_without_their_definitions(recorded, tmp_path):
    with Bag(recorded[1]) as bag, closing(BagWriter(tmp_path / "bare")) as bare:
        for topic in bag.topics.values():
            bare.add_topic(replace(topic, definition=""))
        for message in bag.messages(bag.topics):
            bare.write(*message)
    assert summary(tmp_path / "bare")["events"] == summary(recorded[1])["events"] != []


@pytest.mark.parametrize("launcher", ["capable", "ros2"])
def test_a_replay_gives_the_live_latents_and_no_command(recorded, domain, tmp_path, launcher):
    _, bag, live = recorded
    command = [*CAPABLE, "up", "replay:=true"]
    if launcher == "ros2":
        pytest.importorskip("launch_ros")
        command = ["ros2", "launch", "capable_ros", "replay.launch.py"]
    command += [f"bag:={bag}", "rate:=20", f"record:={tmp_path / 'again'}"]
    environment = os.environ | domain_environment(domain, tmp_path)
    subprocess.run(command, env=environment, check=True, timeout=PATIENCE, stdin=subprocess.DEVNULL)
    with Bag(tmp_path / "again") as again:
        assert not [name for name in again.topics if "command" in name or "reference" in name]
        replayed = [again.decode(t, data) for t, _, data in again.messages(["/replay/estimate"])]
    assert [each.restarted for each in replayed] == [each.restarted for each in live]
    for ours, theirs in zip(replayed, live, strict=True):
        np.testing.assert_allclose(ours.latent, theirs.latent, atol=1e-5, rtol=0)


def count(folder, topic):
    try:
        with Bag(folder) as bag:
            return bag.count({f"/cell/{topic}"} & bag.topics.keys())
    except UserError:
        return 0


def test_neither_a_kill_nor_a_full_disk_stops_the_arm_or_loses_the_recording(recorded, tmp_path):
    graph, first, _ = recorded
    full, killed = first.with_name("bag"), tmp_path / "killed"
    client, diagnostics = graph.client, graph.client.record(topics.DIAGNOSTICS)

    def written(topic, least):
        return all(count(folder, topic) >= least for folder in (full, killed))

    graph.processes.start("recorder")
    words = ["bag", "record", "--out", killed, "--namespace", "cell"]
    with subprocess.Popen([*CAPABLE, *words], env=graph.environment) as recorder:
        try:
            # Each stage finds a new recorder in its own time, and then hands it the kept ticks.
            found = ("joint_states", "snapshot", "action", "estimate")
            client.wait(lambda: all(written(topic, 5) for topic in found), "both recorders")
            client.lock("joint4", False)
            client.reset(fault="lock:joint2")
            run_episode(client)
            client.wait(lambda: all(written(t, KEPT + LENGTH) for t in found[1:]), "both to write")
        finally:
            recorder.kill()

    limit = (full / "bag_0.mcap").stat().st_size + 3000
    resource.prlimit(graph.processes.running["recorder"].pid, resource.RLIMIT_FSIZE, (limit,) * 2)
    for _ in range(2):
        status = run_episode(client)
        assert (status.tick, status.error) == (LENGTH, False)
        client.wait(
            lambda: any("has stopped" in s.message for d in diagnostics for s in d.status),
            "the recorder to say that it has stopped",
        )
    for folder in (killed, full):
        found = summary(folder, "capable")
        assert "cut short" in found["notes"][0]
        assert found["ticks"] >= LENGTH
        assert "panda_joint2" in [event["joint"] for event in found["events"]]
