"""Which task and fault each episode has, and each replayed step."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from capable_ros.evaluation.pool import Pool, ScreenSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import HEALTHY, parse_faults
from capable_ros.robot.settings import Config
from capable_ros.sim.tasks import SUITES, parse_tasks
from capable_ros.training.settings import TrainingSettings


class Cell(NamedTuple):
    task: str
    fault: str


@dataclass(frozen=True)
class Curriculum:
    """Tasks count alike. Within one, faults share what health leaves, in proportion to headroom."""

    headroom: Mapping[str, Mapping[str, float]]  # by task and fault: healthy minus faulted success
    healthy_share: float

    def faults(self, task: str) -> dict[str, float]:
        room = self.headroom[task]
        total = sum(room.values())
        faulted = {fault: (1 - self.healthy_share) * room[fault] / total for fault in room}
        return {HEALTHY: self.healthy_share, **faulted}

    def episode(self, number: int, per_visit: int, seed: int) -> Cell:
        """Each round visits every task once, in a new order."""
        tasks = list(self.headroom)
        rounds, place = divmod(number // per_visit, len(tasks))
        task = tasks[np.random.default_rng([seed, 0, rounds]).permutation(len(tasks))[place]]
        shares = self.faults(task)
        fault = np.random.default_rng([seed, 1, number]).choice(len(shares), p=[*shares.values()])
        return Cell(task, list(shares)[fault])

    def replay_shares(self, stored: Iterable[Cell]) -> dict[Cell, float]:
        """A cell that has no step yet leaves its share to the others of its task."""
        shares = {cell: self.faults(cell.task)[cell.fault] for cell in stored}
        totals = dict.fromkeys(self.headroom, 0.0)
        for cell, share in shares.items():
            totals[cell.task] += share
        return {cell: share / totals[cell.task] for cell, share in shares.items()}


def training_tasks(config: Config) -> list[str]:
    terms = config.get(TrainingSettings).tasks or config.get(Pool).tasks or SUITES
    return [str(task) for task in parse_tasks(terms)]


def training_faults(config: Config) -> list[str]:
    """Each once, in its usual spelling."""
    parsed = [parse_faults(text) for text in config.get(TrainingSettings).faults]
    if not all(parsed):
        raise UserError("training.faults lists 'healthy', which training.healthy_share sets.")
    return list(dict.fromkeys("+".join(map(str, faults)) for faults in parsed))


def make_curriculum(
    config: Config, tasks: list[str], success: Callable[[Cell], float]
) -> Curriculum:
    """Success comes from the pool where that was screened for this run, or else from `success`."""
    settings, faults = config.get(TrainingSettings), training_faults(config)
    pool = config.get(Pool)
    # Allocation changes what a fault costs, and the pool was screened without it.
    screened = pool.tasks if pool.policy == settings.policy and settings.method != "capable" else {}
    known = {Cell(task, HEALTHY): found.healthy for task, found in screened.items()} | {
        Cell(task, f"lock:{joint}"): rate
        for task, found in screened.items()
        for joint, rate in found.locks.items()
    }
    # Under the sparse reward alone, a fault that never lets the task succeed teaches nothing.
    lowest = -1.0 if settings.tracking_weight else 0.0

    def headroom(task: str) -> dict[str, float]:
        if not settings.screening_episodes:
            return dict.fromkeys(faults, 1.0)
        cells = (Cell(task, fault) for fault in (HEALTHY, *faults))
        rates = {cell.fault: known[cell] if cell in known else success(cell) for cell in cells}
        healthy = rates[HEALTHY]
        if not settings.tasks and not config.get(ScreenSettings).passes(healthy):
            return {}
        return {fault: healthy - rate for fault, rate in rates.items() if lowest < rate < healthy}

    usable = {task: room for task in tasks if (room := headroom(task))}
    if not usable:
        raise UserError(
            f"no task has a usable fault: none of {', '.join(faults)} lowers the policy's success "
            "in a way that it could learn from.\nChoose other training.faults or training.tasks."
        )
    return Curriculum(usable, settings.healthy_share)
