"""The back end for an arm that franka_ros2 runs."""
