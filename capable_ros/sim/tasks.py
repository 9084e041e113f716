"""Names of LIBERO's 40 tasks."""

from collections.abc import Iterable
from dataclasses import dataclass

from capable_ros.robot.errors import UserError, unknown

# Each suite with its usual episode length, in ticks.
SUITES = {"libero_spatial": 220, "libero_object": 280, "libero_goal": 300, "libero_10": 520}
TASKS_IN_SUITE = 10


@dataclass(frozen=True, order=True)
class Task:
    suite: str
    index: int

    def __str__(self) -> str:
        return f"{self.suite}:{self.index}"

    @property
    def max_steps(self) -> int:
        return SUITES[self.suite]


def parse_tasks(texts: Iterable[str]) -> list[Task]:
    """The tasks in `SUITE` or `SUITE:ID,ID` terms, in order and each once."""
    tasks: dict[Task, None] = {}
    valid = [str(index) for index in range(TASKS_IN_SUITE)]
    for text in texts:
        suite, colon, indices = text.partition(":")
        if suite not in SUITES:
            raise unknown("task suite", suite, SUITES)
        for index in indices.split(",") if colon else valid:
            if index.strip() not in valid:
                raise UserError(f"no task {index!r} in {suite}. Choose from 0..9.")
            tasks[Task(suite, int(index))] = None
    return list(tasks)


def parse_task(text: str) -> Task:
    tasks = parse_tasks([text])
    if len(tasks) != 1:
        raise UserError(f"{text!r} names {len(tasks)} tasks; name one, as in {tasks[0]}.")
    return tasks[0]
