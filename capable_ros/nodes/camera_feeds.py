"""Where the VLA node's images come from: live cameras, or the simulator on request."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.validate_topic_name import validate_topic_name
from sensor_msgs.msg import CompressedImage, Image

from capable_ros.nodes import topics
from capable_ros.policies.base import Picture
from capable_ros.policies.frames import check_fresh, decode, stamp_seconds
from capable_ros.policies.settings import CameraSettings
from capable_ros.robot.errors import UserError, unknown

KINDS = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_SEARCH_PERIOD = 0.2  # s


def camera_topics(names: Iterable[str], settings: CameraSettings) -> dict[str, str]:
    """Each named camera's topic."""
    for name in names:
        if name not in settings.topics:
            raise unknown("entry in cameras.topics for the camera", name, settings.topics)
        try:
            validate_topic_name(settings.topics[name])
        except InvalidTopicNameException:
            raise UserError(
                f"cameras.topics.{name}: {settings.topics[name]!r} is no ROS topic name."
            ) from None
    return {name: settings.topics[name] for name in names}


class LiveCameras:
    """Keeps each camera's newest frame, still serialised: most are never looked at."""

    def __init__(self, node: Node, names: Iterable[str], settings: CameraSettings) -> None:
        self._node, self._max_age = node, settings.max_age
        named = camera_topics(names, settings)
        self.topics = {name: node.resolve_topic_name(topic) for name, topic in named.items()}
        self.received = dict.fromkeys(self.topics, 0)
        self._kinds: dict[str, Any] = {}
        self._frames: dict[str, tuple[bytes, float]] = {}  # with the time of arrival
        self._arrival = threading.Condition()
        self._search = node.create_timer(_SEARCH_PERIOD, self._subscribe)

    def pictures(self) -> dict[str, Picture]:
        """Call it off the executor's thread: one lost frame is waited for, and no more."""
        with self._arrival:
            self._arrival.wait_for(self._recent, self._max_age)
        return {name: self.picture(name) for name in self.topics}

    def picture(self, name: str) -> Picture:
        message, arrived = self.frame(name)
        check_fresh(self.topics[name], stamp_seconds(message), arrived, self._now(), self._max_age)
        return decode(message, self.topics[name])

    def frame(self, name: str) -> tuple[Any, float]:
        """The camera's newest message, and when it arrived."""
        if name not in self._frames:
            why = (
                "is silent" if name in self._kinds else "has no Image or CompressedImage publisher"
            )
            raise UserError(f"{self.topics[name]} {why} (cameras.topics.{name}).")
        data, arrived = self._frames[name]
        return deserialize_message(data, self._kinds[name]), arrived

    def _recent(self) -> bool:
        oldest = min((self._frames.get(name, (b"", 0.0))[1] for name in self.topics), default=0.0)
        return self._now() - oldest < self._max_age / 2

    def _now(self) -> float:
        return float(self._node.get_clock().now().nanoseconds * 1e-9)

    def _subscribe(self) -> None:
        """Only a topic's publisher knows its type and reliability."""
        for name in self.topics.keys() - self._kinds.keys():
            found = self._node.get_publishers_info_by_topic(self.topics[name])
            if publisher := next((p for p in found if p.topic_type in KINDS), None):
                # An image spans many packets, and without repair one lost packet loses it all.
                reliability = ReliabilityPolicy(publisher.qos_profile.reliability)
                self._kinds[name] = KINDS[publisher.topic_type]
                self._node.create_subscription(
                    self._kinds[name],
                    self.topics[name],
                    partial(self._on_frame, name),
                    QoSProfile(depth=1, reliability=reliability),
                    raw=True,
                )
        if len(self._kinds) == len(self.topics):
            self._search.cancel()

    def _on_frame(self, name: str, data: bytes) -> None:
        with self._arrival:
            self._frames[name] = data, self._now()
            self.received[name] += 1
            self._arrival.notify_all()


class SimulatedCameras:
    """Asks the camera node for one tick's views. They come back with the request's stamp."""

    def __init__(
        self,
        node: Node,
        names: Iterable[str],
        settings: CameraSettings,
        on_answer: Callable[[], None],
    ) -> None:
        self._topics, self._on_answer = camera_topics(names, settings), on_answer
        request = topics.IMAGE_REQUEST
        self._requests = node.create_publisher(request.kind, request.name, request.qos)
        self._stamp: Any = None  # of the last request
        self._frames: dict[str, Image] = {}
        self._arrival = threading.Condition()
        for name, topic in self._topics.items():
            node.create_subscription(Image, topic, partial(self._keep, name), topics.LATCHED)

    def _answered(self) -> bool:
        """Whether the last request's images are here."""
        return len(self._frames) == len(self._topics)

    def request(self, header: Any, episode: int, tick: int) -> None:
        with self._arrival:
            self._stamp, self._frames = header.stamp, {}
            self._arrival.notify_all()
        self._requests.publish(topics.IMAGE_REQUEST.kind(header=header, episode=episode, tick=tick))

    def pictures(self, snapshot: Any, timeout: float) -> dict[str, Picture]:
        """The views at `snapshot`'s tick. Call it off the executor's thread."""
        self.request(snapshot.header, snapshot.episode, snapshot.tick)
        stamp = snapshot.header.stamp
        with self._arrival:
            self._arrival.wait_for(lambda: self._answered() or self._stamp != stamp, timeout)
            frames = dict(self._frames) if self._stamp == stamp else {}
        for name in self._topics.keys() - frames.keys():
            raise UserError(
                f"the cameras node sent nothing on {self._topics[name]} in {timeout:g} s."
            )
        return {name: decode(frames[name], topic) for name, topic in self._topics.items()}

    def _keep(self, name: str, image: Image) -> None:
        with self._arrival:
            if image.header.stamp != self._stamp:
                return
            self._frames[name] = image
            self._arrival.notify_all()
            complete = self._answered()
        if complete:
            self._on_answer()
