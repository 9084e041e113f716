"""What `capable eval`, `screen` and `report` share: their configuration, flags and table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar, get_type_hints

import tyro
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from capable_ros.cli.arguments import parse
from capable_ros.evaluation.executor import MAX_WORKERS, available_cores
from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config

if TYPE_CHECKING:
    from capable_ros.evaluation.tables import Table

T = TypeVar("T")
# Flags that leave the choice to the config when they are absent, so tyro has no default to show.
Word = Annotated[str | None, tyro.conf.arg(metavar="STR", help_behavior_hint="")]
Number = Annotated[int | None, tyro.conf.arg(metavar="INT", help_behavior_hint="")]
Words = Annotated[tuple[str, ...], tyro.conf.arg(metavar="STR...", help_behavior_hint="")]
Paths = Annotated[tuple[Path, ...], tyro.conf.arg(metavar="PATH...", help_behavior_hint="")]


@dataclass(frozen=True, kw_only=True)
class ConfigFlags:
    tasks: Words = ()
    """SUITE or SUITE:ID,ID. Default: the configured pool, or else all."""
    preset: Words = ()
    """Shipped configs, by their names in config/presets."""
    config: Paths = ()
    """YAML files of settings. Later ones, and then flags, take precedence."""

    def load(self, flags: Mapping[str, object]) -> Config:
        """`flags` are values for the section `eval`; those that were not given change nothing."""
        presets = {file.stem: file for file in sorted(resource("config", "presets").glob("*.yaml"))}
        for name in self.preset:
            if name not in presets:
                raise unknown("preset", name, presets)
        config = Config.load()
        for path in (*(presets[name] for name in self.preset), *self.config):
            config = config.override(Config.load(path).changes)
        given = {"tasks": self.tasks, **flags}
        return config.override({"eval": {k: v for k, v in given.items() if v not in (None, ())}})


@dataclass(frozen=True, kw_only=True)
class RunFlags(ConfigFlags):
    out: Path
    """The results' folder. Run the command again to resume it, or to add to it."""
    policy: Word = None
    """scripted (default), cloned, recorded:FILE, openvla_oft:URL, openpi:URL, vla_eval:URL or
    package.module:Class."""
    episodes: Number = None
    """For each task. Default: 10, or all of a recording's."""
    seed: Number = None
    """Of fixtures, drawn start states and random onsets. Default: 0."""
    controller: Word = None
    """joint (ours, the default), or osc (LIBERO's own, through its env.step)."""
    workers: int = available_cores()
    """Processes on this machine."""
    scheduler: Word = None
    """A Dask scheduler's address, to use its workers instead."""
    reuse: Paths = ()
    """Other runs' folders, from which to copy the episodes of the methods that are unchanged."""

    def load(self, flags: Mapping[str, object]) -> Config:
        if not 1 <= self.workers <= MAX_WORKERS:
            raise UserError(f"--workers must be from 1 to {MAX_WORKERS} (got {self.workers}).")
        shared = {
            name: getattr(self, name) for name in ("policy", "episodes", "seed", "controller")
        }
        return super().load({**shared, **flags})


def parse_flags(kind: type[T], command: str, arguments: Sequence[str]) -> T:
    """A list's flag may be repeated. Left to itself, tyro would keep only the last."""
    hints = get_type_hints(kind, include_extras=True)
    listed = {f"--{name}" for name, hint in hints.items() if hint in (Words, Paths)}
    lists: dict[str, list[str]] = {}
    words = others = list[str]()
    for word in arguments:
        flag, equals, value = word.partition("=")
        if flag in listed:
            words = lists.setdefault(flag, [flag])
            words += [value] if equals else []
        else:
            words = others if word.startswith("-") else words
            words.append(word)
    if bare := [flag for flag, found in lists.items() if len(found) == 1]:
        raise UserError(f"{bare[0]} needs at least one value.")
    return parse(kind, command, [*others, *(word for found in lists.values() for word in found)])


def print_table(table: "Table") -> None:
    shown = RichTable(title=table.title, title_justify="left", box=None)
    for name in table.header:
        shown.add_column(Text(name))
    for row in table.rows:
        shown.add_row(*map(Text, row))
    Console(width=1000).print(shown)  # a cut figure is worse than a long line
