"""A node in franka_ros2's namespace, which handles messages only when told to."""

import os
import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from capable_ros.robot.errors import UserError

_PATIENCE = 10.0  # s for discovery, or for an answer
_CALLBACKS = 3  # the arm's state, the hand's, and an action's answer


class Port:
    """Sampling a 1 kHz topic this way costs a tenth of subscribing to it."""

    def __init__(self, context: Any, namespace: str) -> None:
        self.node = Node(
            f"capable_port_{os.getpid()}",
            namespace=namespace,
            context=context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)

    def name(self, relative: str) -> str:
        return str(self.node.resolve_topic_name(relative))

    def poll(self) -> None:
        for _ in range(_CALLBACKS):
            self._executor.spin_once(timeout_sec=0)

    def wait(self, condition: Callable[[], object], relative: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise UserError(
                    f"{self.name(relative)} was silent for {_PATIENCE:g} s. Check that "
                    "franka_bringup runs, with this ROS_DOMAIN_ID and franka_ros2.namespace."
                )
            time.sleep(0.005)
            self.poll()

    def call(self, kind: Any, service: str, **fields: Any) -> Any:
        client: Any = self.node.create_client(kind, service)
        try:
            self.wait(client.service_is_ready, service)
            return self.result(client.call_async(kind.Request(**fields)), service)
        finally:
            self.node.destroy_client(client)

    def result(self, future: Any, relative: str) -> Any:
        self.wait(future.done, relative)
        return future.result()

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
