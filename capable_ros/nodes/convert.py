"""Every message's fields, from the types that stages exchange. `robot.messages` reads them back.

The fields are in Python's own types: rclpy writes garbage for an int, a float32 or a numpy bool in
a field of another type. The simulator's two messages are read here, since `robot` knows no scenes.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.messages import finite
from capable_ros.robot.types import Action, ArmState, Array, Estimate, JointCommand, Snapshot
from capable_ros.sim.state import SceneState, Start
from capable_ros.sim.tasks import parse_task

Fields = dict[str, Any]


def joint_names(prefix: str) -> list[str]:
    return [prefix + joint for joint in JOINTS]


def arm_fields(arm: Arm, prefix: str) -> Fields:
    return {
        "arm": arm.name,
        "joint_prefix": prefix,
        "tool": _floats(arm.tool),
        "stiffness": _floats(arm.stiffness),
    }


def start_fields(start: Start, instruction: str, base_position: Array) -> Fields:
    return {
        "task": str(start.task),
        "start_state": int(start.index),
        "seed": int(start.seed),
        "idle_gripper": float(start.gripper),
        "instruction": instruction,
        "base_position": _floats(base_position),
    }


def read_start(episode: Any) -> Start | None:
    """Where a simulated episode begins; None on hardware."""
    if not episode.task:
        return None
    return Start(parse_task(episode.task), episode.start_state, episode.seed, episode.idle_gripper)


def joint_state_fields(state: ArmState, prefix: str, speed_scale: float = 1.0) -> Fields:
    """A JointState is in real seconds, and an ArmState in the policy's."""
    return {
        "name": [*joint_names(prefix), f"{prefix}finger_joint1", f"{prefix}finger_joint2"],
        "position": _floats(state.q) + _floats(state.fingers),
        "velocity": [*_floats(state.dq * speed_scale), 0.0, 0.0],
    }


def snapshot_fields(snapshot: Snapshot, prefix: str) -> Fields:
    last = snapshot.last
    return {
        "progress": float(snapshot.progress),
        "name": joint_names(prefix),
        "position": _floats(snapshot.q),
        "velocity": _floats(snapshot.dq),
        "fingers": _floats(snapshot.fingers),
        "tool_position": _floats(snapshot.position),
        "tool_rotation": _floats(snapshot.rotation),
        "jacobian": _floats(snapshot.jacobian),
        **{f"last_{name}": value for name, value in action_fields(last.action).items()},
        "commanded": _floats(last.commanded),
        "realised": _floats(last.realised),
        "servo_error": _floats(last.servo_error),
        "tool_step": _floats(last.tool_step),
        "trusted": bool(last.trusted),
    }


def action_fields(action: Action) -> Fields:
    return {
        "proposed": _floats(action.proposed),
        "executed": _floats(action.executed),
        "phase": float(action.phase),
        "waiting": bool(action.waiting),
    }


def estimate_fields(estimate: Estimate, prefix: str, restarted: bool = False) -> Fields:
    return {
        "name": joint_names(prefix),
        "capability_negative": _floats(estimate.capability[:, 0]),
        "capability_positive": _floats(estimate.capability[:, 1]),
        "latent": _floats(estimate.latent),
        "restarted": bool(restarted),
    }


def command_fields(command: JointCommand, prefix: str) -> Fields:
    return {
        "name": joint_names(prefix),
        "position": _floats(command.position),
        "velocity": _floats(command.velocity),
        "gripper": float(command.gripper),
        "notice": command.notice,
    }


def fault_fields(fault: Fault, prefix: str) -> Fields:
    return {
        "family": fault.family,
        "joint": prefix + JOINTS[fault.joint],
        "severity": float(fault.severity),
        "onset": int(fault.onset),
    }


def scene_fields(state: SceneState) -> Fields:
    return {
        "qpos": _floats(state.qpos),
        "fixtures": _floats(state.fixtures),
        "satisfied": [bool(goal) for goal in state.satisfied],
    }


def read_scene(message: Any, start: Start) -> SceneState:
    fixtures = finite(message, "fixtures").reshape(-1, 7)
    return SceneState(start, finite(message, "qpos"), fixtures, tuple(message.satisfied))


def _floats(values: Iterable[float] | Array) -> list[float]:
    return list(np.asarray(values, dtype=np.float64).ravel().tolist())
