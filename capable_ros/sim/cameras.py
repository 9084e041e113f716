"""LIBERO's two camera views, drawn from a scene's state by a copy of it that has visuals."""

import atexit
import gc
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.errors import UserError, unknown
from capable_ros.sim.scene import Scene
from capable_ros.sim.state import SceneState, Start
from capable_ros.sim.tasks import Task

CAMERAS = {"agentview": "agentview", "wrist": "robot0_eye_in_hand"}  # ours: LIBERO's
RESOLUTION = 256


class Cameras:
    """It holds an OpenGL context, so it belongs to the thread that made it."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._scene = Scene(task, servo=False, visuals=True)
        self._scene.load(Start(task))  # a reset hides robosuite's markers
        self._context = _context(self._scene.env.sim)

    def render(self, state: SceneState, names: Iterable[str]) -> dict[str, NDArray[np.uint8]]:
        """Each named view as (256, 256, 3) RGB, top row first."""
        scene = self._scene
        scene.pose(state, scene.data)
        scene.env.sim.forward()
        scene.problem._post_process()  # lights a stove's burner
        self._context.gl_ctx.make_current()
        return {name: self._draw(name) for name in names}

    def close(self) -> None:
        # The context frees itself with its last reference, which has to be before EGL ends.
        self._context.gl_ctx.make_current()
        self._scene.env.sim._render_context_offscreen = None
        del self._context

    def _draw(self, name: str) -> NDArray[np.uint8]:
        check_cameras([name])
        size = {"width": RESOLUTION, "height": RESOLUTION}
        return np.ascontiguousarray(
            self._scene.env.sim.render(camera_name=CAMERAS[name], **size)[::-1]
        )


_loaded: list[Cameras] = []  # at most one: a scene with visuals takes over a gigabyte


def render(state: SceneState, names: Iterable[str]) -> dict[str, NDArray[np.uint8]]:
    """The named views of `state`. Its task's scene stays loaded until another is needed."""
    if not _loaded or _loaded[0].task != state.start.task:
        _unload()
        _loaded.append(Cameras(state.start.task))
        # Registered after EGL's own exit handler, so that it runs before it.
        atexit.register(_unload)
    return _loaded[0].render(state, names)


def check_cameras(names: Iterable[str]) -> None:
    for name in names:
        if name not in CAMERAS:
            raise unknown("simulated camera", name, CAMERAS)


def _unload() -> None:
    atexit.unregister(_unload)
    if _loaded:
        _loaded.pop().close()
        gc.collect()  # an environment is full of cycles


def _context(sim: Any) -> Any:
    from robosuite.utils.binding_utils import MjRenderContextOffscreen

    try:
        context = MjRenderContextOffscreen(sim, device_id=-1)
    except (ImportError, RuntimeError) as error:
        raise UserError(
            f"cannot render the cameras: {error}\n"
            "Without a GPU driver, install libegl1, libegl-mesa0 and libgl1-mesa-dri."
        ) from None
    context.vopt.geomgroup[0] = 0  # collision shapes
    return context
