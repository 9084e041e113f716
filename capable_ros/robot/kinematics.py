"""Tool pose, Jacobian and the points that the workspace box bounds, from Pinocchio."""

from typing import Any

import numpy as np
import pinocchio as pin

from capable_ros.robot.arm import Arm
from capable_ros.robot.resources import resource
from capable_ros.robot.types import Array

POINTS = ("elbow", "wrist", "tool")
_ALIGNED = pin.ReferenceFrame.LOCAL_WORLD_ALIGNED


class Kinematics:
    """One arm's kinematics. An instance holds scratch space, so give each thread its own."""

    def __init__(self, arm: Arm) -> None:
        self.model: Any = pin.buildModelFromUrdf(str(resource("models", f"{arm.name}.urdf")))
        flange = self.model.frames[self.model.getFrameId(f"{arm.name}_link8")]
        placement = flange.placement * pin.SE3(arm.tool)
        self.tool: int = self.model.addFrame(
            pin.Frame("tool", flange.parentJoint, placement, pin.FrameType.OP_FRAME)
        )
        elbow, wrist = (self.model.getFrameId(f"{arm.name}_link{link}") for link in (4, 6))
        self._points = (elbow, wrist, self.tool)
        self.data: Any = self.model.createData()
        self._placements = [self.data.oMf[frame] for frame in self._points]  # live views

    def tool_state(self, q: Array) -> tuple[Array, Array, Array]:
        """The tool's position (3,), rotation (3, 3) and Jacobian (6, 7)."""
        jacobian = pin.computeFrameJacobian(self.model, self.data, q, self.tool, _ALIGNED)
        pose = self._placements[-1].homogeneous
        return pose[:3, 3], pose[:3, :3], jacobian

    def points(self, q: Array) -> Array:
        """The positions (3, 3) of POINTS, one a row."""
        pin.framesForwardKinematics(self.model, self.data, q)
        return np.array([each.translation for each in self._placements])

    def points_and_jacobians(self, q: Array) -> tuple[Array, Array]:
        """The positions (3, 3) of POINTS, and their linear Jacobians (3, 3, 7)."""
        pin.computeJointJacobians(self.model, self.data, q)
        jacobians = [
            pin.getFrameJacobian(self.model, self.data, frame, _ALIGNED)[:3]
            for frame in self._points
        ]
        positions = [each.translation for each in self._placements]
        return np.array(positions), np.array(jacobians)


def pose_difference(
    position: Array, rotation: Array, from_position: Array, from_rotation: Array
) -> Array:
    """The translation and rotation vector (6,) that lead from one pose to another."""
    return np.concatenate([position - from_position, pin.log3(rotation @ from_rotation.T)])
