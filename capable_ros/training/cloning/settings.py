"""The `clone` section of the configuration."""

from typing import ClassVar

from pydantic import Field

from capable_ros.robot.settings import Settings


class CloneSettings(Settings):
    section: ClassVar[str] = "clone"

    tasks: list[str] = Field(min_length=1, description="As SUITE or SUITE:ID,ID.")
    rounds: int = Field(ge=1, le=1000, description="Of collecting and fitting. Raise it to go on.")
    ticks: int = Field(ge=1, le=100_000, description="Labelled on each task in a round, at least.")
    updates: int = Field(ge=10, le=10_000_000, description="Of the network in a round.")
    batch: int = Field(ge=1, le=65_536, description="Chunks in one update.")
    width: int = Field(ge=1, le=4096, description="Of the hidden layers.")
    learning_rate: float = Field(gt=0, le=1, description="At its peak in the first round.")
