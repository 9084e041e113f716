"""Reading, writing and evaluating rosbag2 bags."""
