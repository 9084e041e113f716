"""How a policy's numbers are to be read as motion."""

from typing import ClassVar, Literal

from pydantic import Field

from capable_ros.robot.settings import Settings


class ActionSpace(Settings):
    section: ClassVar[str] = "action"

    frame: Literal["base", "tool"] = Field(description="Frame of the end-effector deltas.")
    translation_scale: float = Field(gt=0, le=1, description="Metres for an action of 1.")
    rotation_scale: float = Field(gt=0, le=3.2, description="Radians for an action of 1.")
    rate: float = Field(ge=2, le=200, description="Actions, and so ticks, a second.")
    response: Literal["libero", "delta"] = Field(
        description="What the policy was trained on: LIBERO's controller, which reaches about a "
        "quarter of a delta in one tick, or plain tracking of the whole delta."
    )

    @property
    def period(self) -> float:
        return 1.0 / self.rate
