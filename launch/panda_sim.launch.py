"""The MuJoCo driver alone. It takes joint references from whoever publishes them."""

from capable_ros.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, {"driver": "sim", "standalone": "true"})
