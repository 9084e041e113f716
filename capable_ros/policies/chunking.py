"""The policy stage: one action a tick, from chunks that are run open loop."""

import reprlib
from collections import deque
from collections.abc import Callable

import numpy as np

from capable_ros.policies.base import Observation, Policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import ACTION_SIZE, Action, Array

NO_JOINT_SPACE = "joint-space actions are not supported, only end-effector deltas."


class ChunkedPolicy:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._actions: deque[Array] = deque()
        self._length = 0  # of the running chunk
        self.clipped = 0  # actions of this episode that lay outside [-1, 1]

    def reset(self) -> None:
        self.policy.reset()
        self._actions.clear()
        self.clipped = 0

    def step(self, observe: Callable[[], Observation]) -> Action | None:
        """The next action, or None once the policy has ended. Observes only to infer."""
        if not self._actions:
            self._actions.extend(checked_chunk(self.policy.infer(observe())))
            self._length = len(self._actions)
        if not self._actions:
            return None
        phase = (self._length - len(self._actions)) / self._length
        action, clipped = bounded_action(self._actions.popleft(), phase)
        self.clipped += clipped
        return action


def bounded_action(row: Array, phase: float) -> tuple[Action, bool]:
    """One row of a chunk as an action within [-1, 1], and whether it had to be clipped."""
    bounded = np.minimum(np.maximum(row, -1.0), 1.0)
    return Action(bounded, bounded, phase), bool((bounded != row).any())


def checked_chunk(reply: object, source: str = "the policy") -> Array:
    """`reply` as an (n, 7) array of finite numbers. No action of a bad chunk is ever run."""
    try:
        chunk = np.asarray(reply)
    except (TypeError, ValueError, RuntimeError):
        chunk = np.asarray(None)
    if chunk.dtype.kind not in "fiu":
        raise UserError(f"{source} returned {reprlib.repr(reply)}, not an array of actions.")
    if chunk.shape == (0,):
        return np.zeros((0, ACTION_SIZE))
    if chunk.ndim != 2 or chunk.shape[1] != ACTION_SIZE:
        joints = chunk.shape[-1:] == (DOF + 1,)
        hint = f"\nEight numbers look like joints and a gripper: {NO_JOINT_SPACE}" if joints else ""
        raise UserError(
            f"{source} returned shape {chunk.shape}; expected (n, {ACTION_SIZE}).{hint}"
        )
    if not np.isfinite(chunk).all():
        raise UserError(f"{source} returned an action that holds NaN or infinity.")
    return chunk.astype(np.float64)
