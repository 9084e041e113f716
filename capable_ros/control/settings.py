"""The controller's settings."""

from typing import ClassVar

from pydantic import Field

from capable_ros.robot.settings import Settings


class ControllerSettings(Settings):
    section: ClassVar[str] = "controller"

    yield_torque: float = Field(
        ge=0, le=87, description="Servo torque past which the reference gives way to the arm, Nm."
    )
    yield_rate: float = Field(gt=0, le=1, description="Share of that excess given up in a tick.")
    servo_lag: float = Field(ge=0, le=0.5, description="How far the arm trails its reference, s.")
    probe_torque: float = Field(
        ge=0, le=0.5, description="Strength of the probe on an impaired joint, of its torque limit."
    )
    probe_period: float = Field(ge=0.2, le=10, description="Time for one probe each way, s.")
    max_distance: float = Field(
        gt=0, le=0.3, description="How far the healthy arm's tool may get ahead of the real one, m."
    )
    max_angle: float = Field(gt=0, le=1.5, description="The same for its orientation, rad.")
    catch_up_speed: float = Field(
        gt=0, le=3, description="Joint speed beyond what the action calls for, rad/s."
    )
    limp_speed: float = Field(
        gt=0, le=10, description="Speed from which a weak joint counts as swinging freely, rad/s."
    )
    hold_after: float = Field(
        gt=0, le=60, description="Time without progress after which a motion is out of reach, s."
    )


class AllocationSettings(Settings):
    """Weights are in m² per rad², against 1 for the tool's position."""

    section: ClassVar[str] = "allocation"

    tilt_weight: float = Field(gt=0, le=1, description="Cost of tilting the tool's axis.")
    yaw_weight: float = Field(gt=0, le=1, description="Cost of an error about the tool's axis.")
    angle_cap: float = Field(
        gt=0, le=3.2, description="Orientation error past which its pull grows no further, rad."
    )
    step_weight: float = Field(gt=0, le=1, description="Cost of a healthy joint's step.")
    impaired_weight: float = Field(ge=0, le=100, description="Added cost of a stuck joint's step.")
    wrist_weight: float = Field(
        ge=0, le=1, description="Added cost of joint5's step in an impaired arm's straight wrist."
    )
    posture_weight: float = Field(ge=0, le=1, description="Cost of leaving the healthy posture.")
    look_ahead: float = Field(
        ge=0, le=2, description="How far an impaired arm looks along the tool's motion, s."
    )
    scout_weight: float = Field(ge=0, le=1, description="Cost of leaving the posture found there.")
    max_tilt: float = Field(
        gt=0, le=3.2, description="The most that an impaired arm tilts the tool unasked, rad."
    )
    max_reach_tilt: float = Field(
        gt=0, le=3.2, description="The same, if less, while joint2 or joint4 is impaired, rad."
    )
    error_damping: float = Field(
        ge=0, le=100, description="Damping per unit of remaining error; calms singularities."
    )
    speed: float = Field(gt=0, le=1, description="Share of the joint velocity limits to use.")
    joint_margin: float = Field(ge=0, le=0.5, description="Distance kept from joint limits, rad.")
    box_margin: float = Field(ge=0, le=0.2, description="Distance kept from the workspace box, m.")
    clearance: float = Field(
        ge=0, le=0.5, description="Height that elbow and wrist keep above the box's floor, m."
    )
