"""Settings: shipped defaults, overlaid by a user's YAML file and by single overrides."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError

from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.resources import resource

MAX_YAML_BYTES = 1_000_000


class Record(BaseModel):
    """A checked, immutable mapping from a file. Declare fields with a description and bounds."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Settings(Record):
    """One section of the configuration. Its defaults are `config/defaults/<section>.yaml`."""

    section: ClassVar[str]


R = TypeVar("R", bound=Record)
S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Config:
    """What a user changed, by section. Plain data, so it can be stored or sent to a worker."""

    changes: Mapping[str, Mapping[str, Any]]

    @staticmethod
    def load(path: Path | str | None = None) -> Config:
        """The defaults, overlaid by the file at `path` if there is one."""
        defaults = Config({})
        if not path:
            return defaults
        sections = read_yaml(Path(path))
        try:
            return defaults.override(sections)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None

    def override(self, sections: Mapping[str, Any]) -> Config:
        """A copy with `{section: {key: value}}` laid over it."""
        for section, values in sections.items():
            known = _defaults(section)
            if not isinstance(values, Mapping | None):
                raise UserError(f"section {section!r} must hold 'key: value' lines.")
            for key in values or {}:
                if key not in known:
                    raise unknown(f"{section} parameter", key, known)
        return Config(overlay(self.changes, {name: v for name, v in sections.items() if v}))

    def get(self, kind: type[S]) -> S:
        values = overlay(_defaults(kind.section), self.changes.get(kind.section, {}))
        return validate(kind, values, kind.section)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML 1.2 file."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise UserError(f"{path} is larger than the limit of 1 MB for a YAML file.")
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}.") from None
    # The parser lets the last three through, as for a date that does not exist.
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise UserError(f"{path}{where} is not valid YAML: {problem}.") from None
    if not isinstance(content, dict | None):
        raise UserError(f"{path} must hold 'key: value' lines.")
    return content or {}


def validate(kind: type[R], values: object, origin: str) -> R:
    """`values` as a `kind`, or a UserError that names the key at fault."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        *parents, key = (origin, *problem["loc"])
        if problem["type"] == "extra_forbidden":
            where = ".".join(map(str, parents))
            raise unknown(f"{where} parameter", key, _keys(kind, parents[1:])) from None
        where = ".".join(map(str, (*parents, key)))
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        got = "" if isinstance(problem["input"], Mapping) else f" (got {problem['input']!r:.80})"
        raise UserError(f"{where}: {message}{got}.") from None


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, nested mappings key by key."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = overlay(merged[key], value) if nested else value
    return merged


def _keys(kind: Any, path: list[Any]) -> list[str]:
    """The field names of the record that `path` leads to."""
    if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
        return [key for inner in getattr(kind, "__args__", ()) for key in _keys(inner, path)]
    for depth, step in enumerate(path):
        if step in kind.model_fields:
            return _keys(kind.model_fields[step].annotation, path[depth + 1 :])
    return list(kind.model_fields)


@cache
def _defaults(section: str) -> dict[str, Any]:
    files = {file.stem: file for file in sorted(resource("config", "defaults").glob("*.yaml"))}
    if section not in files:
        raise unknown("section", section, files)
    return read_yaml(files[section])
