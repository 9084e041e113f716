"""The VLA node alone on a cell's live cameras. The test plays the driver and history."""

import itertools

import numpy as np
import pytest
from cell_topics import cell, write_config
from live_graph import PATIENCE, domain_environment
from policies.servers import CHUNK, observation, openvla_oft_server

from capable_ros.nodes import convert, topics
from capable_ros.nodes.camera_feeds import camera_topics
from capable_ros.nodes.client import GraphClient
from capable_ros.nodes.graph import resolve
from capable_ros.nodes.processes import Processes
from capable_ros.policies.settings import CameraSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError


def test_live_frames_reach_the_server_and_stale_ones_halt(domain, tmp_path):
    with (
        openvla_oft_server(lambda _: CHUNK) as server,
        GraphClient(domain=domain, timeout=PATIENCE) as client,
    ):
        given = {"driver": "franka_ros2", "policy": server.policy}
        arguments = resolve(given | {"config": write_config(tmp_path, max_age=1.0)})
        node = Processes(arguments, domain_environment(domain, tmp_path))
        episodes, snapshots = (
            client.node.create_publisher(t.kind, t.name, t.qos)
            for t in (topics.EPISODE, topics.SNAPSHOT)
        )
        actions, halts = client.record(topics.ACTION), client.record(topics.HALT)
        arm = convert.arm_fields(Arm.load(), "fr3_")
        seen = convert.snapshot_fields(observation().snapshot, "fr3_")
        numbers = itertools.count(1)

        def first_outcome():
            """Runs a new episode until the node gives an action, or halts with a reason."""
            number = next(numbers)
            episodes.publish(
                topics.EPISODE.kind(episode=number, period=0.5, speed_scale=1.0, **arm)
            )
            for tick in itertools.count():
                actions.clear(), halts.clear()
                snapshots.publish(topics.SNAPSHOT.kind(episode=number, tick=tick, **seen))
                client.wait(lambda: actions or halts, "an answer")
                if halts or not actions[0].waiting:
                    return halts[0].reason if halts else "acted"
            raise AssertionError

        def eventually(text):
            client.wait(lambda: text in first_outcome(), text)

        node.start("vla")
        try:
            assert "/cell/front/color/image_raw has no Image" in first_outcome()
            with cell(domain):
                eventually("needs an instruction")
                assert not server.requests
                client.call(topics.SET_INSTRUCTION, instruction="open the drawer")
                eventually("acted")
                assert np.allclose(actions[0].proposed, CHUNK[0])
            eventually("no image on /cell/")
        finally:
            assert node.stop() == {"vla": 0}
    request = server.requests[0]
    assert request["full_image"][10, 10].tolist() == [250, 20, 20]
    assert request["wrist_image"][10, 10].tolist() == pytest.approx([20, 20, 250], abs=5)


@pytest.mark.parametrize(
    ("name", "message"),
    [("side", "camera 'side'.*Choose from front"), ("front", "no ROS topic name")],
)
def test_a_camera_without_a_usable_topic_is_refused(name, message):
    with pytest.raises(UserError, match=message):
        camera_topics([name], CameraSettings(topics={"front": "my camera"}, max_age=1))
