"""The reference model: an action in, the pose that a healthy arm would reach out."""

import numpy as np
import pinocchio as pin

from capable_ros.control.libero_response import LiberoResponse
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.types import Array


class DeltaResponse:
    """An arm that reaches each delta within its tick."""

    def __init__(self, arm: Arm) -> None:
        self._kinematics = Kinematics(arm)
        self.reset(arm.home)

    def reset(self, q: Array) -> None:
        self.posture = q
        self.position, self.rotation, _ = self._kinematics.tool_state(q)

    def step(self, delta: Array) -> None:
        self.position = self.position + delta[:3]
        self.rotation = pin.exp3(delta[3:]) @ self.rotation

    shift = step

    def prepare(self) -> None:
        pass


Response = DeltaResponse | LiberoResponse


def make_response(arm: Arm, space: ActionSpace) -> Response:
    return LiberoResponse(arm, space.period) if space.response == "libero" else DeltaResponse(arm)


def base_delta(action: Array, space: ActionSpace, tool_rotation: Array) -> Array:
    """An action's translation and rotation vector (6,), in metres and radians in the base frame."""
    delta = np.minimum(np.maximum(action[:6], -1.0), 1.0).reshape(2, 3)
    if space.frame == "tool":
        delta = delta @ tool_rotation.T
    return (delta * [[space.translation_scale], [space.rotation_scale]]).ravel()
