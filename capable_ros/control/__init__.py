"""The stages of one tick, free of ROS."""
