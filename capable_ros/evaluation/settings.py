"""What an evaluation runs."""

from typing import ClassVar, Literal

from pydantic import Field

from capable_ros.evaluation.pool import Pool
from capable_ros.robot.settings import Config, Settings
from capable_ros.sim.tasks import Task, parse_tasks

MAX_EPISODES = 10_000  # a task
DEFAULT_EPISODES = 10


class EvalSettings(Settings):
    section: ClassVar[str] = "eval"

    policy: str = Field(description="The frozen base policy.")
    methods: tuple[str, ...] = Field(min_length=1, description="Each meets the same episodes.")
    faults: tuple[str, ...] = Field(min_length=1, description="Each method meets each of them.")
    tasks: tuple[str, ...] = Field(description="SUITE or SUITE:ID,ID. Empty: the pool, or all.")
    episodes: int | None = Field(
        ge=1, le=MAX_EPISODES, description="For each task. Null: 10, or all of a recording's."
    )
    seed: int = Field(ge=0, lt=2**32, description="Of fixtures, drawn start states and onsets.")
    controller: Literal["joint", "osc"] = Field(description="Ours, or LIBERO's own.")
    starts: Literal["evaluation", "training"] = Field(description="Two disjoint sets of starts.")
    hold_limit: float | None = Field(
        gt=0, description="An episode fails once the arm has held this long as out of reach, s."
    )
    show: tuple[str, ...] = Field(
        description="Episodes to plot and film, as SUITE:ID/EPISODE. Empty: each suite's first."
    )
    groups: dict[str, tuple[str, ...]] = Field(description="Faults that a report also pools.")


def chosen_tasks(config: Config) -> list[Task]:
    """Those that were named, or else the pool's. Empty stands for all."""
    return parse_tasks(config.get(EvalSettings).tasks or config.get(Pool).tasks)
