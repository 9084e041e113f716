"""Reads the graph's messages into the types that stages exchange. Joints are matched by name.

Any object with a message's fields will do, so this serves live topics and bags alike, without ROS.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import arm_columns, finger_columns, parse_joint
from capable_ros.robot.settings import Config
from capable_ros.robot.types import (
    Action,
    ArmState,
    Array,
    Estimate,
    JointCommand,
    Snapshot,
    Transition,
)


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * 1_000_000_000 + int(stamp.nanosec)


def read_arm(episode: Any) -> Arm:
    arm = Arm.load(episode.arm, finite(episode, "tool").reshape(4, 4))
    return replace(arm, stiffness=finite(episode, "stiffness"))


def read_config(episode: Any, own: Config) -> Config:
    """`own`, laid over the defaults that the episode's driver asks for."""
    return Config({}).override(json.loads(episode.settings or "{}")).override(own.changes)


def holds_arm(message: Any, prefix: str | None = None) -> bool:
    return _columns(tuple(message.name), prefix) is not None


def read_fingers(message: Any, prefix: str = "") -> Array | None:
    """A JointState's fingers, if it has any."""
    columns = finger_columns(message.name, prefix)
    return None if columns is None else _per_name(message, "position", columns)


def read_joint_state(
    message: Any,
    fingers: Array,
    prefix: str | None,
    speed_scale: float = 1.0,
    overridden: bool = False,
) -> ArmState:
    q, dq = _per_joint(message, "position", "velocity", prefix=prefix)
    return ArmState(q, dq / speed_scale, fingers, overridden)


def read_snapshot(message: Any) -> Snapshot:
    q, dq, commanded, realised, servo_error = _per_joint(
        message, "position", "velocity", "commanded", "realised", "servo_error"
    )
    action, tool_step = read_action(message, "last_"), finite(message, "tool_step")
    jacobian = finite(message, "jacobian", 6 * len(message.name)).reshape(6, -1)
    return Snapshot(
        episode=int(message.episode),
        tick=int(message.tick),
        progress=float(message.progress),
        q=q,
        dq=dq,
        fingers=finite(message, "fingers"),
        position=finite(message, "tool_position"),
        rotation=finite(message, "tool_rotation").reshape(3, 3),
        jacobian=jacobian.take(_arm(message), axis=1),
        last=Transition(action, commanded, realised, servo_error, tool_step, bool(message.trusted)),
    )


def read_action(message: Any, field_prefix: str = "") -> Action:
    return Action(
        finite(message, f"{field_prefix}proposed"),
        finite(message, f"{field_prefix}executed"),
        float(finite(message, f"{field_prefix}phase")),
        bool(getattr(message, f"{field_prefix}waiting")),
    )


def read_estimate(message: Any) -> Estimate:
    directions = _per_joint(message, "capability_negative", "capability_positive")
    return Estimate(np.array(directions).T, finite(message, "latent"))


def read_command(message: Any, prefix: str | None = None) -> JointCommand:
    position, velocity = _per_joint(message, "position", "velocity", prefix=prefix)
    return JointCommand(position, velocity, float(finite(message, "gripper")), message.notice)


def read_faults(message: Any, prefix: str = "") -> tuple[Fault, ...]:
    return tuple(
        Fault(fault.family, parse_joint(fault.joint, prefix), fault.severity, fault.onset)
        for fault in message.faults
    )


def finite(message: Any, field: str, size: int | None = None) -> Array:
    values = np.array(getattr(message, field), dtype=np.float64)
    if size is not None and values.size != size:
        raise UserError(f"{_label(message, field)} has {values.size} values; expected {size}.")
    if not _all_finite(values):
        raise UserError(f"{_label(message, field)} holds NaN or infinity.")
    return values


def _all_finite(values: Array) -> bool:
    """On so few values, with cold caches, this is quicker than numpy's."""
    return all(map(math.isfinite, values.ravel().tolist()))


def _per_joint(message: Any, *fields: str, prefix: str | None = None) -> list[Array]:
    """Each field from joint1 to joint7, in whatever order the message lists its joints."""
    columns = _arm(message, prefix)
    return [_per_name(message, field, columns) for field in fields]


def _per_name(message: Any, field: str, columns: Sequence[int]) -> Array:
    values, size = np.array(getattr(message, field), dtype=np.float64), len(message.name)
    if values.size != size:
        raise UserError(f"{_label(message, field)} has {values.size} values for {size} names.")
    # Only the columns that are read count: a hand may well report NaN for its velocity.
    if not _all_finite(values := values.take(columns)):
        raise UserError(f"{_label(message, field)} holds NaN or infinity.")
    return values


def _arm(message: Any, prefix: str | None = None) -> list[int]:
    if (columns := _columns(tuple(message.name), prefix)) is None:
        raise UserError(f"{_label(message, 'name')} lacks {prefix or ''}joint1..joint7.")
    return columns


def _label(message: Any, field: str) -> str:
    return f"{type(message).__name__}.{field}"


_columns = lru_cache(maxsize=16)(arm_columns)
