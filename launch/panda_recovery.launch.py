"""The whole graph: a driver, and the stages that keep its arm on task when a joint fails."""

from capable_ros.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(__file__)
