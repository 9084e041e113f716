"""Settings that hold for any policy that sees images or takes its time."""

from typing import Any, ClassVar

from pydantic import Field

from capable_ros.robot.settings import Settings


class InferenceSettings(Settings):
    section: ClassVar[str] = "inference"

    timeout: float = Field(gt=0, le=3600, description="Longest wait for a server's reply, s.")
    resume_within: float = Field(
        gt=0, le=60, description="In real time, the longest wait after which the arm goes on, s."
    )


class CameraSettings(Settings):
    section: ClassVar[str] = "cameras"

    topics: dict[str, str] = Field(description="Each camera's Image or CompressedImage topic.")
    max_age: float = Field(gt=0, le=10, description="Age past which a frame is refused, s.")


class PluginSettings(Settings):
    section: ClassVar[str] = "plugin"

    arguments: dict[str, Any] = Field(description="Keywords for a package.module:Class policy.")
