"""The safety layer's settings."""

from typing import ClassVar

from pydantic import Field

from capable_ros.robot.joints import DOF
from capable_ros.robot.settings import Settings


class SafetySettings(Settings):
    section: ClassVar[str] = "safety"

    speed_scale: float | None = Field(
        ge=0.01,
        le=1,
        description="Slows the tick and the hand; null is 0.25 on a real arm, else 1.",
    )
    timeout: float = Field(
        ge=0.1, le=5, description="Silence of a stage or of joint states that stops the arm, s."
    )
    home: tuple[float, ...] | None = Field(
        min_length=DOF, max_length=DOF, description="Joint angles, rad; null for LIBERO's start."
    )
    home_speed: float = Field(
        gt=0, le=1, description="Of the fastest joint on the way home, before scaling, rad/s."
    )
