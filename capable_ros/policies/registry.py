"""Policies by the names that users give them."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from capable_ros.policies.base import Policy
from capable_ros.policies.plugin import PluginPolicy, find_class
from capable_ros.policies.recorded import RecordedPolicy, read_recordings
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task

if TYPE_CHECKING:
    from capable_ros.policies.server import ServerPolicy

CHOICES = (
    "scripted, cloned, recorded:FILE, openvla_oft:URL, openpi:URL, vla_eval:URL "
    "or package.module:Class"
)
# Each kind of server: its name is also its module's and its config section's.
SERVERS = {"openvla_oft": "OftPolicy", "openpi": "OpenpiPolicy", "vla_eval": "VlaEvalPolicy"}
_PLUGIN = re.compile(r"\w+(\.\w+)*:\w+")
_CELL_CONVENTIONS = ("gripper", "views", "state")


def make_policy(name: str, config: Config, start: Start | None) -> Policy:
    """The policy for an episode from `start`, which is None on hardware."""
    kind, _, argument = name.partition(":")
    if name == "scripted":
        from capable_ros.policies.scripted import ScriptedPolicy

        return ScriptedPolicy()
    if kind == "cloned":
        from capable_ros.policies.cloned import ClonedPolicy

        return ClonedPolicy(Path(argument) if argument else None)
    if kind == "recorded":
        return _recorded(argument, start)
    if kind in SERVERS:
        if start is None:
            _check_cell(kind, config)
        urls = _urls(name, config, start.task.suite if start else None)
        turn = start.task.index + start.index if start else 0
        return _client(kind)(urls[turn % len(urls)], config, start)
    if is_plugin(name):
        return PluginPolicy(name, config)
    raise UserError(f"no policy {name!r}. Choose from {CHOICES}.")


def check_policy(name: str, config: Config, tasks: Iterable[Task]) -> None:
    """Refuses, before any episode, a served or plugged-in policy that cannot do all of `tasks`."""
    kind = name.partition(":")[0]
    if is_plugin(name):
        find_class(name)
    if kind not in SERVERS:
        return
    served: dict[tuple[object, ...], str] = {}
    for suite in dict.fromkeys(task.suite for task in tasks):
        for url in _urls(name, config, suite):
            client = _client(kind)(url, config)
            other = served.setdefault(client.endpoint, suite)
            if other != suite and client.holds_one_suite():
                raise UserError(
                    f"{client.name} holds one suite's action statistics, so it cannot serve both "
                    f"{other} and {suite}.\nStart one for each suite, list them under "
                    f"{kind}.servers in a config, and name the policy {kind!r} without a URL."
                )


def is_plugin(name: str) -> bool:
    return name.partition(":")[0] not in (*SERVERS, "cloned", "recorded") and bool(
        _PLUGIN.fullmatch(name)
    )


def _client(kind: str) -> type[ServerPolicy]:
    return getattr(importlib.import_module(f"capable_ros.policies.{kind}"), SERVERS[kind])


def _urls(name: str, config: Config, suite: str | None) -> tuple[str, ...]:
    kind, _, url = name.partition(":")
    urls = (url,) if url else config.get(_client(kind).section).servers.get(suite or "")
    if not urls:
        listed = f", or list {suite} under {kind}.servers in a config" if suite else ""
        raise UserError(f"policy {kind!r} has no server. Name it as {kind}:URL{listed}.")
    return urls


def _check_cell(kind: str, config: Config) -> None:
    """LIBERO's conventions are the defaults, and a real arm's model need not share them."""
    given = config.changes.get(kind, {})
    if missing := [key for key in _CELL_CONVENTIONS if key not in given]:
        raise UserError(
            f"on a real arm the config must state the model's conventions: its {kind!r} section "
            f"lacks {', '.join(missing)}. See docs/policies.md."
        )


def _recorded(file: str, start: Start | None) -> Policy:
    recordings = read_recordings(Path(file))
    if start is None:
        return RecordedPolicy(recordings[0])
    for recording in recordings:
        if (recording.start.task, recording.start.index) == (start.task, start.index):
            return RecordedPolicy(recording)
    raise UserError(f"{file} holds no episode of {start.task}, start state {start.index}.")
