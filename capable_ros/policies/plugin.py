"""A user's own policy, named as `package.module:Class`."""

import contextlib
import importlib
import traceback
from collections.abc import Iterator
from typing import Any

from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.chunking import checked_chunk
from capable_ros.policies.settings import PluginSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array


class PluginPolicy(Policy):
    """Needs only `infer` of the class, and reports its failures by name and line."""

    def __init__(self, name: str, config: Config) -> None:
        self.name = f"policy {name}"
        kind, arguments = find_class(name), config.get(PluginSettings).arguments
        with _blame(self.name):
            self._inner = kind(**arguments)
            self.cameras = tuple(getattr(self._inner, "cameras", ()))
        self.reads_scene = bool(getattr(self._inner, "reads_scene", False))
        # Nothing is known of its speed, so it stays off the tick unless it says so itself.
        owners = [vars(owner) for owner in kind.__mro__ if owner is not Policy]
        self.slow = not any("slow" in owner for owner in owners) or bool(self._inner.slow)

    def infer(self, observation: Observation) -> Array:
        return checked_chunk(self._call("infer", observation), self.name)

    def reset(self) -> None:
        self._call("reset")

    def interrupt(self) -> None:
        self._call("interrupt")

    def close(self) -> None:
        self._call("close")

    def _call(self, method: str, *arguments: object) -> Any:
        with _blame(self.name):
            return getattr(self._inner, method, lambda: None)(*arguments)


def find_class(name: str) -> type:
    module_name, _, class_name = name.partition(":")
    with _blame(f"policy {name}"):
        try:
            module = importlib.import_module(module_name)
        except ModuleNotFoundError as error:
            raise UserError(
                f"policy {name} needs the module {error.name!r}: install it, "
                "or put its folder on PYTHONPATH."
            ) from None
    kind = getattr(module, class_name, None)
    if not isinstance(kind, type) or getattr(kind, "infer", Policy.infer) is Policy.infer:
        raise UserError(f"{module_name} has no class {class_name!r} with an `infer` method.")
    return kind


@contextlib.contextmanager
def _blame(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (Exception, SystemExit) as error:  # an exit would end the inference thread unseen
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if frame.filename == __file__ else f" at {frame.filename}:{frame.lineno}"
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise UserError(f"{name} failed{where}: {cause:.300}") from None
