"""The shaping reward's measure: how far a step differs from the one that a healthy arm makes."""

import math

from capable_ros.control.reference import base_delta, make_response
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.kinematics import pose_difference
from capable_ros.robot.types import Array, Snapshot


class Tracking:
    """Runs the reference model on the policy's own actions. It is told of no fault."""

    def __init__(self, arm: Arm, space: ActionSpace, lever: float, q: Array) -> None:
        self._space, self._lever = space, lever
        self._healthy = make_response(arm, space)
        self._healthy.reset(q)

    def step(self, before: Snapshot, after: Snapshot) -> float:
        """The tick's error in mm, with angles as lengths at the lever."""
        healthy = self._healthy
        healthy.step(base_delta(after.last.action.proposed, self._space, before.rotation))
        error = pose_difference(after.position, after.rotation, healthy.position, healthy.rotation)
        # Each tick starts level, so that a reward depends on the last actions alone.
        healthy.shift(error)
        return 1000 * math.hypot(*error[:3], *(self._lever * error[3:]))
