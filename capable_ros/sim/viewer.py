"""A window on a scene that is simulated elsewhere."""

import threading
from typing import Any

import mujoco
import mujoco.viewer
import numpy as np

from capable_ros.sim.scene import Scene
from capable_ros.sim.state import SceneState


class Viewer:
    def __init__(self) -> None:
        self._scene: Scene | None = None
        self._window: Any = None
        self._threads: set[threading.Thread] = set()

    def show(self, state: SceneState) -> None:
        """Opens a window for each new task. One that the user closed stays closed until then."""
        if self._scene is None or self._scene.task != state.start.task:
            self.close()
            self._scene = Scene(state.start.task, visuals=True)
            self._open(self._scene)
        if self._window.is_running():
            with self._window.lock():
                self._scene.pose(state, self._scene.data)
            self._window.sync()

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            # MuJoCo does not wait for its drawing thread, which crashes if the process exits first.
            for thread in self._threads:
                thread.join()
            self._window = None

    def _open(self, scene: Scene) -> None:
        before = set(threading.enumerate())
        self._window = mujoco.viewer.launch_passive(
            scene.model, scene.data, show_left_ui=False, show_right_ui=False
        )
        self._threads = set(threading.enumerate()) - before
        with self._window.lock():
            self._window.opt.geomgroup[0] = False  # collision shapes
            self._window.opt.sitegroup[:] = False
            camera = self._window.cam
            camera.lookat[:] = scene.base_position + np.array([0.45, 0.0, 0.2])
            camera.distance, camera.azimuth, camera.elevation = 1.6, 150.0, -25.0
