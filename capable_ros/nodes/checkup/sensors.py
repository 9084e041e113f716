"""Listens to a cell's joint states and cameras."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy

from capable_ros.nodes import topics
from capable_ros.nodes.camera_feeds import KINDS, LiveCameras
from capable_ros.nodes.checkup.finding import Finding, attempt
from capable_ros.nodes.client import GraphClient
from capable_ros.policies.base import Picture
from capable_ros.policies.frames import stamp_seconds
from capable_ros.policies.settings import CameraSettings
from capable_ros.robot import messages
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import ArmState

MAX_SKEW = 0.1  # s between the ages at which two sensors' messages arrive
_JOINTS = "joint states"


@dataclass
class _Arrivals:
    stamps: list[float] = field(default_factory=list)
    times: list[float] = field(default_factory=list)

    def add(self, stamp: float, arrived: float) -> None:
        self.stamps.append(stamp)
        self.times.append(arrived)

    @property
    def rate(self) -> float:
        return (len(self.times) - 1) / max(self.times[-1] - self.times[0], 1e-9)

    @property
    def age(self) -> float:
        return float(np.median(np.subtract(self.times, self.stamps)))


class Sensors:
    """After `listen` and `findings`, its attributes hold whatever could be read."""

    def __init__(
        self,
        client: GraphClient,
        cameras: Sequence[str],
        settings: CameraSettings,
        joint_topic: str,
    ) -> None:
        self._client, self._node = client, client.node
        self._cameras = LiveCameras(client.node, cameras, settings)
        self._joint_topic = client.node.resolve_topic_name(joint_topic)
        self._arrivals: dict[str, _Arrivals] = defaultdict(_Arrivals)
        self._counted = dict.fromkeys(cameras, 0)
        self._joints: Any = None
        self._fingers = np.zeros(2)
        self.arm, self.speed_scale = Arm.load(), 1.0
        self.state: ArmState | None = None
        self.pictures: dict[str, Picture] = {}
        every = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
        subscribe, episode = client.node.create_subscription, topics.EPISODE
        subscribe(topics.JOINT_STATES.kind, joint_topic, self._on_joints, every)
        subscribe(episode.kind, episode.name, self._on_episode, episode.qos)

    def listen(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self._client.wait(
            lambda: self._note_frames() or time.monotonic() > end, "", 2 * seconds + 60
        )

    def findings(self, tick_rate: float, discovery: str) -> list[Finding]:
        # Cameras first and all at once, while their last frames are still fresh.
        found = [
            finding
            for name in self._cameras.topics
            for finding in attempt(f"camera {name}", lambda: self._camera(name))  # noqa: B023
        ]
        found += attempt(_JOINTS, lambda: self._joint_states(tick_rate * self.speed_scale))
        return [*found, *self._skew(), self._discovery(discovery)]

    def _camera(self, name: str) -> Iterator[Finding]:
        picture = self.pictures[name] = self._cameras.picture(name)
        size, arrivals = f"{picture.shape[1]}x{picture.shape[0]}", self._arrivals[f"camera {name}"]
        text = f"{self._cameras.topics[name]}: {size} at {arrivals.rate:.0f} Hz"
        yield Finding("ok", f"camera {name}", f"{text}, {1000 * arrivals.age:.0f} ms old")

    def _joint_states(self, needed: float) -> Iterator[Finding]:
        if self._joints is None:
            raise UserError(
                f"nothing on {self._joint_topic} holds the arm's seven joints.\n"
                "Start the graph first, with dry_run:=true and the same namespace."
            )
        self.state = messages.read_joint_state(self._joints, self._fingers, None)
        arrivals = self._arrivals[_JOINTS]
        text = f"{self._joint_topic} at {arrivals.rate:.0f} Hz"
        if len(arrivals.stamps) > 1 and arrivals.stamps[0] == arrivals.stamps[-1]:
            raise UserError(f"{text}, but its stamp stands still.\nRestart the arm's driver.")
        if arrivals.rate < needed:
            raise UserError(f"{text} is slower than the tick.\nIt needs {needed:g} Hz or more.")
        yield Finding("ok", _JOINTS, text)

    def _skew(self) -> Iterator[Finding]:
        ages = {name: arrivals.age for name, arrivals in self._arrivals.items()}
        if len(ages) < 2:
            return
        oldest, newest = max(ages, key=ages.__getitem__), min(ages, key=ages.__getitem__)
        skew = ages[oldest] - ages[newest]
        text = f"stamps of {oldest} lie {1000 * skew:.0f} ms behind those of {newest}"
        if skew > MAX_SKEW:
            advice = (
                "Synchronise the computers' clocks, and have each driver stamp by the system's."
            )
            yield Finding("warn", "clock skew", f"{text}\n{advice}")
        else:
            yield Finding("ok", "clock skew", text)

    def _discovery(self, discovery: str) -> Finding:
        wanted = [self._joint_topic, *self._cameras.topics.values()]
        missing = [topic for topic in wanted if not self._node.count_publishers(topic)]
        if not missing:
            return Finding("ok", "discovery", f"every topic is visible with discovery:={discovery}")
        listed = self._node.get_topic_names_and_types()
        images = ", ".join(name for name, kinds in listed if KINDS.keys() & kinds) or "none"
        advice = (
            "Loopback discovery hides other computers: if one publishes it, give discovery:=subnet."
            if discovery == "localhost"
            else "Check its name, ROS_DOMAIN_ID and the firewall."
        )
        text = f"no publisher of {', '.join(missing)}; image topics in sight: {images}"
        return Finding("warn", "discovery", f"{text}\n{advice}")

    def _note_frames(self) -> bool:
        for name, count in self._cameras.received.items():
            if count != self._counted[name]:
                self._counted[name] = count
                message, arrived = self._cameras.frame(name)
                self._arrivals[f"camera {name}"].add(stamp_seconds(message), arrived)
        return False

    def _on_joints(self, message: Any) -> None:
        if (fingers := messages.read_fingers(message)) is not None:
            self._fingers = fingers
        if messages.holds_arm(message):
            now = self._node.get_clock().now().nanoseconds * 1e-9
            self._joints = message
            self._arrivals[_JOINTS].add(stamp_seconds(message), now)

    def _on_episode(self, episode: Any) -> None:
        self.arm, self.speed_scale = messages.read_arm(episode), episode.speed_scale
