"""The policy stage: one action a tick, from chunks that are run open loop."""

from collections import deque
from collections.abc import Callable

import numpy as np

from capable_ros.policies.base import Observation, Policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import ACTION_SIZE, Action, Array


class ChunkedPolicy:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._actions: deque[Action] = deque()
        self.clipped = 0  # actions of this episode that lay outside [-1, 1]

    def reset(self) -> None:
        self.policy.reset()
        self._actions.clear()
        self.clipped = 0

    def step(self, observe: Callable[[], Observation]) -> Action | None:
        """The next action, or None once the policy has ended. Observes only to infer."""
        if not self._actions:
            chunk = checked_chunk(self.policy.infer(observe()))
            bounded = np.clip(chunk, -1.0, 1.0)
            self.clipped += int((bounded != chunk).any(axis=1).sum())
            self._actions.extend(Action(row, row, i / len(chunk)) for i, row in enumerate(bounded))
        return self._actions.popleft() if self._actions else None


def checked_chunk(reply: object) -> Array:
    """`reply` as an (n, 7) array of finite numbers. No action of a bad chunk is ever run."""
    try:
        chunk = np.asarray(reply, dtype=np.float64)
    except (TypeError, ValueError):
        raise UserError(f"the policy returned {reply!r:.60}, not an array of actions.") from None
    if chunk.ndim != 2 or chunk.shape[1] != ACTION_SIZE:
        raise UserError(f"the policy returned shape {chunk.shape}; expected (n, {ACTION_SIZE}).")
    if not np.isfinite(chunk).all():
        raise UserError("the policy returned an action that holds NaN or infinity.")
    return chunk
