"""Renders the simulator's cameras on request, in a process of its own so that it delays no tick."""

from array import array
from collections import deque
from typing import Any

from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import GraphNode, run
from capable_ros.nodes.camera_feeds import camera_topics
from capable_ros.policies.settings import CameraSettings
from capable_ros.sim.cameras import CAMERAS, render

_REMEMBERED = 64  # ticks that may pass before a request is served


class CamerasNode(GraphNode):
    module = "cameras_node"
    settings = (CameraSettings,)

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._images = {
            name: self.create_publisher(Image, topic, topics.LATCHED)
            for name, topic in camera_topics(CAMERAS, self.config.get(CameraSettings)).items()
        }
        self._episode: Any = None
        self._request: Any = None
        self._scenes: deque[Any] = deque(maxlen=_REMEMBERED)
        self.listen(topics.EPISODE, self._on_episode)
        deep = QoSProfile(depth=_REMEMBERED, durability=topics.SCENE_STATE.qos.durability)
        self.listen(topics.SCENE_STATE, self._on_scene, deep)
        self.listen(topics.IMAGE_REQUEST, self._on_request)

    def _on_episode(self, episode: Any) -> None:
        self._episode = episode
        self._serve()

    def _on_scene(self, scene: Any) -> None:
        self._scenes.append(scene)
        self._serve()

    def _on_request(self, request: Any) -> None:
        self._request = request
        self._serve()

    def _serve(self) -> None:
        request, episode = self._request, self._episode
        if request is None or episode is None or episode.episode != request.episode:
            return
        wanted, start = (request.episode, request.tick), convert.read_start(episode)
        scene = next((s for s in reversed(self._scenes) if (s.episode, s.tick) == wanted), None)
        if scene is None or start is None:
            return
        self._request = None
        for name, picture in render(convert.read_scene(scene, start), self._images).items():
            height, width, depth = picture.shape
            image = Image(height=height, width=width, step=width * depth, encoding="rgb8")
            image.header = Header(stamp=request.header.stamp, frame_id=name)
            image.data = array("B", picture.tobytes())
            self._images[name].publish(image)


def main() -> int:
    return run(CamerasNode)


if __name__ == "__main__":
    raise SystemExit(main())
