"""Evaluation's speed and memory, against upstream LIBERO's `env.step` in the same run.

Rates are steps for each second of CPU time, so other load on the machine matters little.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tyro
from _stepping import seconds_a_step

from capable_ros.evaluation.episode_log import FILE_NAME, Row, read_episodes
from capable_ros.evaluation.statistics import Outcomes, average, paired_difference
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config
from capable_ros.sim.tasks import parse_tasks

FAULTS = ("healthy", "lock:joint3")
FAST = "fast_physics"


@dataclass(frozen=True)
class Evaluation:
    rows: list[Row]
    seconds: float  # of CPU, from the interpreter's start to the written report
    megabytes: float  # at the peak

    @property
    def rate(self) -> float:
        return sum(row["steps"] for row in self.rows) / self.seconds

    @property
    def outcomes(self) -> Outcomes:
        by_fault = [[row for row in self.rows if row["fault"] == fault] for fault in FAULTS]
        return average(
            [{(r["task"], r["episode"]): r["success"] for r in rows} for rows in by_fault]
        )


def evaluate(*arguments: object) -> Evaluation:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "capable_ros", "eval", "--workers", "1", "--out", out]
        command += ["--fault", *FAULTS, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit("capable eval failed")
        _, rows = read_episodes(Path(out) / FILE_NAME)
    return Evaluation(rows, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main(
    tasks: tuple[str, ...] = (
        "libero_spatial:0",
        "libero_object:0",
        "libero_goal:1",
        "libero_10:0",
    ),
    method: str = "capable",
    episodes: int = 10,
) -> None:
    common = ["--tasks", *tasks, "--method", method, "--episodes"]
    # These come first: a child's peak memory starts at its parent's.
    short, full = evaluate(*common, max(1, episodes // 10)), evaluate(*common, episodes)
    coarse = evaluate(*common, episodes, "--preset", FAST)

    config, theirs, ours = Config.load(resource("config", "presets", f"{FAST}.yaml")), [], []
    for task in parse_tasks(tasks):
        # Each task weighs as much as it did in the evaluation.
        steps = sum(row["steps"] for row in full.rows if row["task"] == str(task))
        slow, fast = seconds_a_step(task, config)
        theirs.append(slow * steps)
        ours.append(fast * steps)
    steps = sum(row["steps"] for row in full.rows)
    reference = steps / sum(theirs)

    for name, rate in {
        "upstream env.step alone": reference,
        f"capable eval, method {method}, start-up and report included": full.rate,
        f"the same with --preset {FAST}": coarse.rate,
        f"the simulator's step alone with {FAST}": steps / sum(ours),
    }.items():
        print(f"{rate:7.0f} steps/s {rate / reference:5.1f}x  {name}")
    change = paired_difference(coarse.outcomes, full.outcomes)
    assert change is not None
    points = "{value:+.1%} [{low:+.1%}, {high:+.1%}] on {starts} starts".format(**change)
    print(f"change in success with {FAST}: {points}")
    for run in (short, full):
        print(f"peak memory over {len(run.rows)} episodes: {run.megabytes:.0f} MB")


if __name__ == "__main__":
    tyro.cli(main)
