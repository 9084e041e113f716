"""Talks to a running graph, for commands and tests."""

from __future__ import annotations

import math
import os
import signal
import time
from collections.abc import Callable
from typing import Any

from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import QoSProfile

from capable_msgs.msg import DriverStatus
from capable_ros.nodes import topics
from capable_ros.nodes.graph import NODES, check_namespace
from capable_ros.nodes.session import open_context
from capable_ros.nodes.topics import Service, Topic
from capable_ros.robot.errors import UserError

_ACTIVE = (DriverStatus.STARTING, DriverStatus.RUNNING)
# The rest are safe to repeat.
_ONCE = (topics.START, topics.HOME, topics.RESET, topics.RECOVER, topics.RELEASE)
INTERRUPTS = (signal.SIGINT, signal.SIGTSTP, signal.SIGTERM, signal.SIGHUP)
_RESEND = 3.0  # s without a reply
_RECORDED = 10_000  # messages that a recording queues while nothing spins


class GraphClient:
    """A context manager. It handles messages only inside its own calls, and in no thread."""

    def __init__(
        self,
        namespace: str = "",
        discovery: str | None = None,
        domain: int | None = None,
        timeout: float = 10.0,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`timeout` bounds each wait, in seconds. `check` runs during waits, and may raise."""
        check_namespace(namespace)
        self.timeout, self._check = timeout, check
        self._context = open_context([], discovery, domain)
        self.node = Node(
            f"capable_client_{os.getpid()}",
            namespace=namespace,
            context=self._context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        # Made early: Fast DDS drops a reply if the server has yet to discover the client.
        services = [item for item in vars(topics).values() if isinstance(item, Service)]
        services += [_parameters_of(spec.name) for spec in NODES if "method" in spec.parameters]
        services.append(_parameters_of("driver"))
        self._clients: dict[Service, Any] = {
            s: self.node.create_client(s.kind, s.name) for s in services
        }
        self.status = DriverStatus()  # the driver's newest
        self._statuses = 0
        self.node.create_subscription(
            DriverStatus, topics.DRIVER_STATUS.name, self._on_status, topics.SAMPLED
        )

    def __enter__(self) -> GraphClient:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    def wait(self, condition: Callable[[], object], what: str, timeout: float = 0.0) -> None:
        limit = timeout or self.timeout
        deadline = time.monotonic() + limit
        while not condition():
            self._check()
            if time.monotonic() > deadline:
                said = f" The driver says: {self.status.notice}" if self.status.notice else ""
                raise UserError(f"waited {limit:g} s for {what}.{said}")
            self._executor.spin_once(timeout_sec=0.05)

    def request(self, service: Service, **fields: Any) -> Any:
        """The service's response."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(service.kind, service.name)
        client = self._clients[service]
        name = self.node.resolve_service_name(service.name)
        advice = "Check that the graph runs, with this namespace, ROS_DOMAIN_ID and discovery"
        self.wait(client.service_is_ready, f"{name}. {advice}")
        if service in _ONCE:
            # Our reader of its status was announced last, so the driver then knows all of them.
            self.wait(lambda: self._statuses, f"{name}. {advice}")
        futures: list[Any] = []
        again = 0.0

        def answered() -> list[Any]:
            nonlocal again
            done = [future for future in futures if future.done()]
            if not done and time.monotonic() >= again:
                futures.append(client.call_async(service.kind.Request(**fields)))
                again = math.inf if service in _ONCE else time.monotonic() + _RESEND
            return done

        self.wait(answered, f"an answer from {name}")
        return answered()[0].result()

    def call(self, service: Service, **fields: Any) -> str:
        """The message of a service that agrees. A refusal is a UserError."""
        response = self.request(service, **fields)
        if not response.success:
            raise UserError(response.message)
        return str(response.message)

    def record(self, topic: Topic) -> list[Any]:
        """A list that grows by each message of `topic` from now on."""
        messages: list[Any] = []
        qos = QoSProfile(depth=_RECORDED, durability=topic.qos.durability)
        self.node.create_subscription(topic.kind, topic.name, messages.append, qos)
        return messages

    def lock(self, joint: str, locked: bool = True) -> str:
        return self.call(topics.LOCK_JOINT, joint=joint, locked=locked)

    def set_method(self, method: str) -> None:
        """Chooses the method of the episodes to come."""
        self.set_argument("method", method)

    def set_argument(self, name: str, value: str | int) -> None:
        """Changes `method` or `length`, in every node that has it, for the episodes to come."""
        parameter = Parameter(name, value=value).to_parameter_msg()
        for node in dict.fromkeys(spec.name for spec in NODES if name in spec.parameters):
            (result,) = self.request(_parameters_of(node), parameters=[parameter]).results
            if not result.successful:
                raise UserError(result.reason)

    def argument(self, node: str, name: str) -> Any:
        """A launch argument as `node` has it; None if it has no such parameter."""
        service = Service(f"{node}/get_parameters", GetParameters)
        values = self.request(service, names=[name]).values
        return parameter_value_to_python(values[0]) if values else None

    def reset(
        self, task: str = "", start_state: int = -1, fault: str = "", forget: bool = True
    ) -> str:
        """Sets up the next episode. With `forget` the estimate is reset too; locks always stay."""
        message = self.call(topics.RESET, task=task, start_state=start_state, fault=fault)
        if forget:
            self.call(topics.RESET_ESTIMATE)
        return message

    def stop(self) -> str:
        return self.call(topics.STOP)

    def recover(self) -> str:
        return self.call(topics.RECOVER)

    def release(self) -> str:
        return self.call(topics.RELEASE)

    def home(self) -> None:
        """Returns once the arm is there. Any of INTERRUPTS stops it, as Ctrl-C does."""

        def interrupt(*_: object) -> None:
            for number in INTERRUPTS:  # a closing terminal sends two, and the stop must get out
                signal.signal(number, signal.SIG_IGN)
            raise KeyboardInterrupt

        handlers = {number: signal.signal(number, interrupt) for number in INTERRUPTS}
        try:
            self.call(topics.HOME)
            fresh = self._statuses + 2
            while self._statuses < fresh or self.status.state == DriverStatus.HOMING:
                seen = self._statuses
                self.wait(lambda: self._statuses > seen, "the driver's status")  # noqa: B023
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if self.status.state != DriverStatus.IDLE:
            raise UserError(self.status.notice)

    def refresh(self, what: str = "the driver's status") -> None:
        """Brings `status` up to date."""
        # The first status may have been waiting since before the last call.
        first = self._statuses + 1
        self.wait(lambda: self._statuses > first, what)

    def wait_until_ready(self) -> None:
        self.refresh("the graph to be ready")
        self.wait(lambda: self.status.ready, "the graph to be ready")

    def start(self, wait: bool = True) -> int:
        """Starts an episode, with `wait` once the graph is ready. Returns its number."""
        if wait:
            self.wait_until_ready()
        episode = int(self.call(topics.START).split()[1])
        self.wait(
            lambda: self.status.episode >= episode and self.status.state != DriverStatus.STARTING,
            "the episode to start",
        )
        return episode

    def wait_until_ended(self) -> DriverStatus:
        """Waits for as long as the episode's ticks keep coming."""
        while self.status.state in _ACTIVE:
            tick = self.status.tick
            self.wait(
                lambda: self.status.state not in _ACTIVE or self.status.tick != tick,  # noqa: B023
                f"tick {tick} to go round",
            )
        return self.status

    def _on_status(self, status: DriverStatus) -> None:
        self.status = status
        self._statuses += 1


def _parameters_of(node: str) -> Service:
    return Service(f"{node}/set_parameters", SetParameters)
