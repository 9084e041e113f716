"""The task pool: the tasks that a policy can do, each with the locks worth training on."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from capable_ros.robot.joints import JOINTS, parse_joint
from capable_ros.robot.settings import Record, Settings
from capable_ros.sim.tasks import parse_task

Rate = Annotated[float, Field(ge=0, le=1)]
JointName = Annotated[str, AfterValidator(lambda name: JOINTS[parse_joint(name)])]
TaskName = Annotated[str, AfterValidator(lambda name: str(parse_task(name)))]


class PoolTask(Record):
    healthy: Rate = Field(description="Success of the frozen policy on a healthy arm.")
    locks: dict[JointName, Rate] = Field(description="Its success under each screened lock.")

    @property
    def headroom(self) -> dict[str, float]:
        """The success that each usable lock costs: one that leaves some, and room to improve."""
        usable = {joint: rate for joint, rate in self.locks.items() if 0 < rate < self.healthy}
        return {joint: self.healthy - rate for joint, rate in usable.items()}


class Pool(Settings):
    section: ClassVar[str] = "pool"

    policy: str | None = Field(description="The policy that was screened.")
    tasks: dict[TaskName, PoolTask] = Field(description="As `capable screen` writes them.")


class ScreenSettings(Settings):
    section: ClassVar[str] = "screen"

    locks: tuple[JointName, ...] = Field(min_length=1, description="The training locks.")
    min_healthy: Rate = Field(description="Healthy success that a task needs.")
    needs_usable_lock: bool = Field(description="A task without a usable lock is left out.")

    def passes(self, healthy: float) -> bool:
        return healthy >= self.min_healthy - 1e-9

    def pool(self, policy: str, success: Mapping[str, Mapping[str, float]]) -> Pool:
        """From the frozen policy's `success[fault][task]`."""
        tasks = {}
        for task, healthy in success["healthy"].items():
            if self.passes(healthy):
                locked = {joint: success[f"lock:{joint}"][task] for joint in self.locks}
                found = PoolTask(healthy=healthy, locks=locked)
                if found.headroom or not self.needs_usable_lock:
                    tasks[task] = found
        return Pool(policy=policy, tasks=tasks)
