"""LIBERO's own environments, built through its public API."""

import contextlib
import io
import logging
import os
from collections.abc import Callable
from functools import cache
from typing import Any
from unittest import mock

import numpy as np

from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Array
from capable_ros.sim.tasks import Task


def make_env(task: Task, edit_xml: Callable[[str], str] | None = None, **options: Any) -> Any:
    """LIBERO's `ControlEnv`, without cameras unless `options` ask for them.

    `edit_xml` rewrites the scene before MuJoCo compiles it.
    """
    path = _suite(task.suite).get_task_bddl_file_path(task.index)
    from libero.libero.envs.env_wrapper import ControlEnv
    from robosuite.environments.base import MujocoEnv

    initialize = MujocoEnv._initialize_sim

    # The constructor compiles the scene before anyone could call `set_xml_processor`.
    def initialize_edited(env: Any, xml_string: str | None = None) -> None:
        env.set_xml_processor(edit_xml)
        initialize(env, xml_string)

    defaults = {"use_camera_obs": False, "has_offscreen_renderer": False, "ignore_done": True}
    with mock.patch.object(MujocoEnv, "_initialize_sim", initialize_edited):
        return ControlEnv(path, **(defaults | options))


def instruction(task: Task) -> str:
    return str(_suite(task.suite).get_task(task.index).language)


def official_states(task: Task) -> Array:
    """The task's 50 start states, each time, qpos and qvel."""
    return np.asarray(_suite(task.suite).get_task_init_states(task.index), dtype=np.float64)


@cache
def _suite(name: str) -> Any:
    _import_robosuite()
    from libero.libero.benchmark import get_benchmark_dict

    with contextlib.redirect_stdout(io.StringIO()):
        return get_benchmark_dict()[name]()


@cache
def _import_robosuite() -> None:
    os.environ.setdefault("MUJOCO_GL", "egl")
    logging.disable(logging.WARNING)  # its advice about a private macro file
    try:
        # robosuite opens one fixed log file, which a second user of the machine cannot write.
        with mock.patch("logging.FileHandler", lambda _: logging.NullHandler()):
            import robosuite  # noqa: F401
        import libero.libero  # noqa: F401
    except ModuleNotFoundError as error:
        raise UserError(
            f"simulation needs {error.name}: run `make setup`, or install capable_ros[sim]."
        ) from None
    finally:
        logging.disable(logging.NOTSET)
