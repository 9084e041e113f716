"""History and the encoder on a played bag. It starts nothing that could command a robot."""

from capable_ros.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, {"replay": "true"})
