"""What every node of the graph shares: checked parameters, typed topics and a clean exit."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node, PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from capable_msgs.msg import Fault as FaultMessage
from capable_ros.nodes import convert
from capable_ros.nodes.graph import NODES, Arguments
from capable_ros.nodes.parameters import read_parameters
from capable_ros.nodes.processes import PARENT_VARIABLE, STOP_SIGNALS
from capable_ros.nodes.session import open_context
from capable_ros.nodes.topics import Service, Topic
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault
from capable_ros.robot.settings import Config, Settings

_WAKE_PERIOD = 0.25  # s: Python runs a signal handler only once the executor wakes
# rclpy rebuilds its wait set twice for each message, with two event handlers for each endpoint.
# They only warn of a mismatched QoS or type, as the other end of the topic does too.
_NO_WRITER_EVENTS = PublisherEventCallbacks(use_default_callbacks=False)
_NO_READER_EVENTS = SubscriptionEventCallbacks(use_default_callbacks=False)


class GraphNode(Node):
    module: ClassVar[str]  # names its entry in the graph's description
    settings: ClassVar[tuple[type[Settings], ...]] = ()  # declared as parameters

    def __init__(self, context: Any) -> None:
        spec = next(node for node in NODES if node.module == self.module)
        super().__init__(spec.name, context=context)
        self.role = spec.name
        given = {name: parameter.value for name, parameter in self._parameter_overrides.items()}
        parameters = read_parameters(spec.parameters, self.settings, given)
        self.arguments, self.config = parameters.arguments, parameters.config
        for name, value, descriptor in parameters.declarations:
            self.declare_parameter(name, value, descriptor, ignore_override=True)
        self._writers: dict[Topic, Any] = {}
        self.create_timer(_WAKE_PERIOD, lambda: None)

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        """Raises the UserError that this node would, before any node starts. Moves nothing."""
        for kind in cls.settings:
            config.get(kind)

    @classmethod
    def probe(cls, arguments: Arguments, config: Config) -> None:
        """The part of `preflight` that connects to a device, which a running graph would hold."""

    def close(self) -> None:
        """Runs on every exit, while the node can still publish."""

    def advertise(self, *topics: Topic) -> None:
        for topic in topics:
            self._writers[topic] = self.create_publisher(
                topic.kind, topic.name, topic.qos, event_callbacks=_NO_WRITER_EVENTS
            )

    def send(self, topic: Topic, header: Header | None = None, **fields: Any) -> None:
        """Publishes on an advertised topic; stamped now, unless it passes a `header` on."""
        self._writers[topic].publish(topic.kind(header=header or self.header(), **fields))

    def publish(self, topic: Topic, message: Any) -> None:
        self._writers[topic].publish(message)

    def send_faults(self, topic: Topic, faults: Iterable[Fault], prefix: str, **when: int) -> None:
        listed = [FaultMessage(**convert.fault_fields(fault, prefix)) for fault in faults]
        self.send(topic, None, faults=listed, **when)

    def listen(
        self, topic: Topic, callback: Callable[[Any], None], qos: QoSProfile | None = None
    ) -> Any:
        return self.create_subscription(
            topic.kind, topic.name, callback, qos or topic.qos, event_callbacks=_NO_READER_EVENTS
        )

    def serve(self, service: Service, handler: Callable[[Any], str]) -> None:
        """`handler` takes the request and returns the reply's message. A UserError refuses."""

        def respond(request: Any, response: Any) -> Any:
            try:
                response.message, response.success = handler(request), True
            except UserError as error:
                response.message, response.success = str(error), False
            return response

        self.create_service(service.kind, service.name, respond)

    def header(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg())


def run(kind: type[GraphNode]) -> int:
    """A node's `main`. Ctrl-C gives status 0, and a user's mistake status 2."""
    signals: list[int] = []
    for number in STOP_SIGNALS:
        # Raising in a handler could interrupt a stage, or a driver that is stopping its arm.
        signal.signal(number, lambda number, _: signals.append(number))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    parent = os.environ.pop(PARENT_VARIABLE, None)
    context = node = None
    try:
        context = open_context(sys.argv)
        node = kind(context)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        gc.freeze()  # a full collection of what start-up left would take longer than a tick
        # A graph whose `capable up` was killed must not go on moving the arm.
        while not signals and parent in (None, str(os.getppid())):
            executor.spin_once()
        return 0
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        if node is not None:
            node.close()
            node.destroy_node()
        if context is not None:
            context.try_shutdown()
