"""The workspace box."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from pydantic import Field, model_validator

from capable_ros.robot.settings import Settings
from capable_ros.robot.types import Array

Corner = tuple[float, float, float]


class Workspace(Settings):
    """The box that elbow, wrist and tool stay in. Allocation steers by it; drivers enforce it."""

    section: ClassVar[str] = "workspace"

    lower: Corner = Field(description="Lowest x, y and z in the arm's base frame, m.")
    upper: Corner = Field(description="Highest x, y and z in the arm's base frame, m.")

    @model_validator(mode="after")
    def _ordered(self) -> Workspace:
        if any(low >= high for low, high in zip(self.lower, self.upper, strict=True)):
            raise ValueError(f"lower {self.lower} must be below upper {self.upper} on every axis")
        return self

    @property
    def corners(self) -> tuple[Array, Array]:
        return np.array(self.lower), np.array(self.upper)
