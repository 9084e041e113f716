"""The arm's joint positions in the message types that stacks use for them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import DOF, arm_columns
from capable_ros.robot.messages import nanoseconds
from capable_ros.robot.types import Array

JOINT_STATE = "sensor_msgs/msg/JointState"
TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
ARRAY = "std_msgs/msg/Float64MultiArray"
COMMAND_TYPES = (JOINT_STATE, TRAJECTORY, ARRAY, "capable_msgs/msg/JointCommand")
NS = 1_000_000_000


@dataclass(frozen=True, slots=True)
class Plan:
    """A trajectory's points."""

    times: Array  # (points,) s from its start
    positions: Array  # (points, 7)
    velocities: Array | None


@dataclass(frozen=True, slots=True)
class Reading:
    names: tuple[str, ...]  # of joint1..joint7 in the message; empty for a bare array
    stamp: int  # ns; 0 if it has none
    position: Array  # (7,); a trajectory's first point
    plan: Plan | None = None


def read_arm(kind: str, message: Any, prefix: str | None) -> Reading | str:
    """The arm's positions in `message`, or why it has none."""
    if kind == ARRAY:
        return _read_array(message, prefix)
    names = tuple(message.joint_names if kind == TRAJECTORY else message.name)
    found = _locate(names, prefix)
    if isinstance(found, str):
        return found
    columns, arm = found
    rows = [p.positions for p in message.points] if kind == TRAJECTORY else [message.position]
    positions = _table(rows, columns)
    if positions is None:
        return "it has no finite position for each joint"
    stamp = nanoseconds(message.header.stamp)
    if kind != TRAJECTORY:
        return Reading(arm, stamp, positions[0])
    times = np.array([nanoseconds(point.time_from_start) / NS for point in message.points])
    if (times[1:] <= times[:-1]).any():
        return "its points' times do not increase"
    velocities = _table([point.velocities for point in message.points], columns)
    return Reading(arm, stamp, positions[0], Plan(times, positions, velocities))


def _read_array(message: Any, prefix: str | None) -> Reading | str:
    values = message.data[message.layout.data_offset :]
    found = _locate(tuple(dimension.label for dimension in message.layout.dim), prefix)
    if isinstance(found, str):
        if not DOF <= len(values) <= DOF + 2:
            return f"it holds {len(values)} numbers, not 7 joints and up to 2 fingers"
        found = np.arange(DOF), ()
    positions = _table([values], found[0])
    return "its values are not finite" if positions is None else Reading(found[1], 0, positions[0])


def _table(rows: list[Array], columns: Any) -> Array | None:
    try:
        table = np.array([row[columns] for row in rows], dtype=float)
    except IndexError:
        return None
    return table if rows and np.isfinite(table).all() else None


@lru_cache(maxsize=256)
def _locate(names: tuple[str, ...], prefix: str | None) -> tuple[Any, tuple[str, ...]] | str:
    try:
        columns = arm_columns(names, prefix)
    except UserError as error:
        return str(error).rstrip(".").replace("choose a prefix", "choose a --prefix")
    if columns is None:
        return f"its joints are {', '.join(names[:12])}" if names else "it names no joints"
    return np.array(columns), tuple(names[column] for column in columns)
