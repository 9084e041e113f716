"""What a cell's config says about its arm."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.settings import Record, Settings
from capable_ros.robot.types import Array

# The gains that Franka gives its trajectory controller, for loops that close on this computer.
SOFT_STIFFNESS = np.array([600.0, 600, 600, 600, 250, 150, 50])
SOFT_DAMPING = np.array([30.0, 30, 30, 30, 10, 10, 5])

NO_HAND = "If none is mounted, set hardware.gripper to false."
_NAME = r"^/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*$"

_Length = Annotated[float, Field(ge=-1, le=1)]
_Angle = Annotated[float, Field(ge=-6.3, le=6.3)]
_Inertia = Annotated[float, Field(gt=0, le=1)]
_Threshold = Annotated[float, Field(gt=0, le=100)]
_Stiffness = Annotated[float, Field(ge=10, le=14250)]


class Tool(Record):
    xyz: tuple[_Length, _Length, _Length] = Field(description="From the flange, m.")
    rpy: tuple[_Angle, _Angle, _Angle] = Field(description="From the flange, as in URDF, rad.")

    @property
    def transform(self) -> Array:
        import pinocchio as pin  # which the 1 kHz process has no use for

        return pin.SE3(pin.rpy.rpyToMatrix(*self.rpy), np.array(self.xyz)).homogeneous


class Payload(Record):
    mass: float = Field(gt=0, le=3, description="Beyond the end effector set in Desk, kg.")
    centre: tuple[_Length, _Length, _Length] = Field(description="From the flange, m.")
    inertia: tuple[_Inertia, _Inertia, _Inertia] = Field(description="xx, yy and zz, kg m².")

    @property
    def arguments(self) -> tuple[float, list[float], list[float]]:
        """Mass, centre and inertia matrix, as Franka's `setLoad` takes them."""
        return self.mass, list(self.centre), np.diag(self.inertia).ravel().tolist()


class HardwareSettings(Settings):
    section: ClassVar[str] = "hardware"

    joint_prefix: str | None = Field(
        pattern=r"^\w*$", description="Of every joint's name; null for the arm's own."
    )
    tool: Tool | None = Field(description="The point that the policy moves; null for the robot's.")
    payload: Payload | None = Field(description="A load to declare; null keeps the robot's.")
    stiffness: tuple[_Stiffness, ...] | None = Field(
        min_length=DOF, max_length=DOF, description="Nm/rad; null for the back end's own."
    )
    collision_torque: tuple[_Threshold, ...] = Field(
        min_length=DOF, max_length=DOF, description="External joint torques that trip a reflex, Nm."
    )
    collision_force: tuple[_Threshold, ...] = Field(
        min_length=6, max_length=6, description="The same for the tool's wrench, N and Nm."
    )
    gripper: bool = Field(description="Whether a Franka Hand is mounted.")
    gripper_speed: float = Field(gt=0, le=0.1, description="Of the opening at full speed, m/s.")
    grasp_force: float = Field(gt=0, le=70, description="N.")

    @property
    def thresholds(self) -> tuple[list[float], list[float], list[float], list[float]]:
        """Lower and upper torques, then lower and upper forces, as Franka's libraries take them."""
        torque, force = list(self.collision_torque), list(self.collision_force)
        return torque, torque, force, force

    def fit(self, arm: Arm, soft: bool) -> Arm:
        """`arm` with the tool and the stiffness that this cell and its back end give it."""
        stiffness = SOFT_STIFFNESS if soft else arm.stiffness
        return replace(
            arm,
            tool=self.tool.transform if self.tool else arm.tool,
            stiffness=np.array(self.stiffness) if self.stiffness else stiffness,
        )


class FrankaRos2Settings(Settings):
    """Names are relative to `namespace`."""

    section: ClassVar[str] = "franka_ros2"

    namespace: str = Field(pattern=f"^/?$|{_NAME}", description="Empty for the graph's own.")
    joint_states: str = Field(pattern=_NAME, description="The joint state broadcaster's topic.")
    controller: str = Field(pattern=_NAME, description="The trajectory controller.")
    gripper: str = Field(pattern=_NAME, description="franka_gripper's node.")
    hardware_component: str = Field(description="As `ros2 control` lists it.")
    arm: Literal["panda", "fr3"] | None = Field(description="null to tell by the joints' names.")
    services: bool = Field(
        description="Use franka_msgs for the hand, tool, payload, thresholds and recovery."
    )
