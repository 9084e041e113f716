"""The topics of the example cell, published over DDS."""

import contextlib
import io
import json
import threading
from array import array
from pathlib import Path

import numpy as np
from PIL import Image as Picture
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image, JointState

from capable_ros.nodes.client import GraphClient
from capable_ros.robot.arm import Arm
from capable_ros.robot.settings import Config

EXAMPLE = Path(__file__).parents[1] / "examples" / "two_realsense_cell.yaml"
SCENE = np.zeros((480, 640, 3), np.uint8)
SCENE[:240, :320], SCENE[240:, 320:] = (250, 20, 20), (20, 20, 250)  # red top left, blue opposite


@contextlib.contextmanager
def cell(domain, wrist_age=0.0):
    """Joint states, a raw bgr8 camera with padded rows, and a best-effort JPEG one."""
    rows = np.pad(SCENE[..., ::-1].reshape(480, -1), ((0, 0), (0, 16)))
    front = Image(height=480, width=640, step=rows.shape[1], encoding="bgr8")
    front.data = array("B", rows.tobytes())
    Picture.fromarray(SCENE).save(jpeg := io.BytesIO(), "JPEG")
    wrist = CompressedImage(format="rgb8; jpeg compressed bgr8", data=array("B", jpeg.getvalue()))
    names = [f"fr3_joint{n}" for n in range(1, 8)]
    joints = JointState(name=names, position=(Arm.load().home + 0.1).tolist(), velocity=[0.0] * 7)
    done = threading.Event()
    with GraphClient(domain=domain) as client:
        node = client.node
        outputs = [
            (node.create_publisher(type(message), topic, qos), message, age)
            for message, topic, qos, age in (
                (front, "/cell/front/color/image_raw", 1, 0.0),
                (wrist, "/cell/wrist/color/image_raw", qos_profile_sensor_data, wrist_age),
                (joints, "/capable/joint_states", 10, 0.0),
            )
        ]

        def publish():
            while not done.wait(0.02):
                for publisher, message, age in outputs:
                    message.header.stamp = (node.get_clock().now() - Duration(seconds=age)).to_msg()
                    publisher.publish(message)

        (thread := threading.Thread(target=publish)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def write_config(folder, max_age):
    """The example's config, with limits that a busy machine keeps."""
    changes = {
        "action": {"rate": 2},
        "cameras": {"max_age": max_age},
        "inference": {"resume_within": 60},
        "franka_ros2": {"services": False},
        "hardware": {"gripper": False, "tool": {"xyz": [0, 0, 0.1], "rpy": [0, 0, 0]}},
    }
    (path := folder / "cell.yaml").write_text(
        json.dumps(Config.load(EXAMPLE).override(changes).changes)
    )
    return path
