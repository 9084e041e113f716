"""rclpy nodes: each wraps one stage and only converts messages."""
