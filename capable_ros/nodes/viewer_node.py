"""Shows the simulated scene in a window, in a process of its own so that it delays no tick."""

import os
import sys
from typing import Any

from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import GraphNode, run
from capable_ros.nodes.graph import Arguments
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start


class ViewerNode(GraphNode):
    module = "viewer_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.preflight(self.arguments, self.config)
        from capable_ros.sim.viewer import Viewer

        self._viewer = Viewer()
        self._episode: tuple[int, Start | None] = (0, None)
        self._scene: Any = None
        self.listen(topics.EPISODE, self._on_episode)
        self.listen(topics.SCENE_STATE, self._on_scene, topics.LATCHED)

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
            raise UserError("viewer:=true needs a display, and DISPLAY is not set.")

    def close(self) -> None:
        self._viewer.close()

    def _on_episode(self, episode: Any) -> None:
        self._episode = episode.episode, convert.read_start(episode)
        self._on_scene(self._scene)

    def _on_scene(self, scene: Any) -> None:
        self._scene, (number, start) = scene, self._episode
        if scene is not None and start is not None and scene.episode == number:
            self._viewer.show(convert.read_scene(scene, start))


def main() -> int:
    return run(ViewerNode)


if __name__ == "__main__":
    raise SystemExit(main())
