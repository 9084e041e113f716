"""The simulator's step against upstream LIBERO's `env.step`, both at 2 ms and without cameras."""

import numpy as np
import tyro
from _stepping import seconds_a_step

from capable_ros.robot.settings import Config
from capable_ros.sim.tasks import parse_tasks


def main(tasks: tuple[str, ...] = ("libero_spatial", "libero_object")) -> None:
    times: dict[str, list[tuple[float, float]]] = {}
    for task in parse_tasks(tasks):
        times.setdefault(task.suite, []).append(seconds_a_step(task, Config.load()))
    times["all"] = [pair for suite in times.values() for pair in suite]
    for name, pairs in times.items():
        theirs, ours = 1 / np.mean(pairs, axis=0)
        print(f"{name:15} upstream {theirs:4.0f} steps/s, ours {ours:5.0f}: {ours / theirs:.1f}x")


if __name__ == "__main__":
    tyro.cli(main)
