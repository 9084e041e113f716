"""A node's parameters: its launch arguments, and each key of its settings as `section.key`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from capable_ros.nodes.graph import ARGUMENTS, Arguments, typed
from capable_ros.robot.errors import unknown
from capable_ros.robot.settings import Config, Record, Settings, overlay

# ROS declares these itself.
_BUILT_IN = ("use_sim_time", "start_type_description_service", "qos_overrides")
_BOUNDS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<"}


@dataclass(frozen=True)
class Parameters:
    arguments: Arguments
    config: Config
    declarations: list[tuple[str, Any, ParameterDescriptor]]


def read_parameters(
    names: Iterable[str], settings: Iterable[type[Settings]], given: Mapping[str, Any]
) -> Parameters:
    """Checks what a node was `given`. Single parameters are laid over the file in `config`."""
    arguments = {name: ARGUMENTS[name].default for name in names}
    kinds = {kind.section: kind for kind in settings}
    changes: dict[str, Any] = {}
    for name, value in given.items():
        section, *keys = name.split(".")
        if name in arguments:
            arguments[name] = typed(name, value)
        elif keys and section in kinds:
            for key in reversed(keys):
                value = {key: value}
            changes = overlay(changes, {section: value})
        elif section not in _BUILT_IN:
            raise unknown("parameter", name, [*arguments, *(f"{s}.*" for s in kinds)])
    config = Config.load(str(arguments.get("config", ""))).override(changes)
    declarations = [(name, value, _describe_argument(name)) for name, value in arguments.items()]
    for section, kind in kinds.items():
        declarations.extend(_describe_record(section, config.get(kind)))
    return Parameters(arguments, config, declarations)


def _describe_argument(name: str) -> ParameterDescriptor:
    argument = ARGUMENTS[name]
    limits = dict(zip(("ge", "le"), argument.bounds or (), strict=False))
    descriptor = _descriptor(argument.default, argument.description, limits, argument.choices)
    descriptor.read_only = name not in ("method", "length")
    return descriptor


def _describe_record(path: str, record: Record) -> Iterator[tuple[str, Any, ParameterDescriptor]]:
    for key, field in type(record).model_fields.items():
        name, value = f"{path}.{key}", getattr(record, key)
        if isinstance(value, Record):
            yield from _describe_record(name, value)
            continue
        limits = {b: getattr(m, b) for m in field.metadata for b in _BOUNDS if hasattr(m, b)}
        choices = [c for c in getattr(field.annotation, "__args__", ()) if isinstance(c, str)]
        value = _parameter_value(record.model_dump(mode="json", include={key})[key])
        yield name, value, _descriptor(value, field.description or "", limits, choices)


def _parameter_value(value: Any) -> Any:
    """A ROS parameter is a scalar or a list of one type. Anything else is shown as JSON."""
    types = {type(item) for item in (value if isinstance(value, list) else [value])}
    return value if len(types) == 1 and types <= {bool, int, float, str} else json.dumps(value)


def _descriptor(
    value: Any, description: str, limits: Mapping[str, float], choices: Iterable[str]
) -> ParameterDescriptor:
    constraints = [f"{_BOUNDS[bound]} {limit}" for bound, limit in limits.items()]
    descriptor = ParameterDescriptor(
        description=description,
        read_only=True,
        additional_constraints=" and ".join(constraints) or " | ".join(choices),
    )
    if len(limits) == 2:
        low, high = sorted(limits.values())
        if isinstance(value, float):
            span = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [span]
        elif isinstance(value, int):
            descriptor.integer_range = [
                IntegerRange(from_value=int(low), to_value=int(high), step=1)
            ]
    return descriptor
