"""Does a shared per-joint encoder predict a lock that it has never seen better than the others?

Every variant is pre-trained on the same steps: healthy, and the paper's four training locks. It is
then scored on other episodes by the root mean square error of its predicted joint steps.
"""

import statistics
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import torch
import tyro

from capable_ros.networks.features import JOINT_STEP, WINDOW
from capable_ros.robot.faults import HEALTHY, parse_faults
from capable_ros.training.curriculum import Cell, training_faults
from capable_ros.training.learner import Learner
from capable_ros.training.prediction import fit_normalisers, joint_errors
from capable_ros.training.replay import Replay
from capable_ros.training.rollouts import Rollouts
from capable_ros.training.runs import load_config

HELD_OUT = "lock:joint3"
ABLATIONS = ("unshared", "no_history", "no_attention", "no_jacobian_query")


@dataclass(frozen=True)
class Options:
    variants: tuple[str, ...] = ("paper", "global_history", *ABLATIONS)
    seeds: int = 3
    tasks: tuple[str, ...] = ("libero_spatial", "libero_object")
    episodes: int = 2
    """To train on, for each task and fault. One more is scored."""
    updates: int = 4000


def collect(options: Options, folder: Path) -> tuple[Replay, Replay, dict[str, list[int]]]:
    """Steps to train on, steps to score on, and which of the latter have each fault."""
    config = load_config("paper").override({"training": {"tasks": options.tasks}})
    rollouts, explore, numbers = Rollouts(config, seed=0), Learner(config, 0).explore, count()
    seen = [HEALTHY, *training_faults(config)]
    room = len(rollouts.tasks) * (len(seen) + 1) * options.episodes * 520
    training, test = Replay(folder / "training", room), Replay(folder / "test", room)
    scored: dict[str, list[int]] = {fault: [] for fault in (*seen, HELD_OUT)}
    for task in rollouts.tasks:
        for fault in seen * options.episodes:
            training.add(fault, rollouts.run(Cell(task, fault), next(numbers), explore).rows)
        for fault, indices in scored.items():
            first = len(test)
            test.add(fault, rollouts.run(Cell(task, fault), next(numbers), explore).rows)
            indices += range(first + WINDOW, len(test), 4)
    training.weigh(dict.fromkeys(seen, 1.0))
    return training, test, scored


def score(errors: dict[str, np.ndarray]) -> list[float]:
    """The table's columns, mrad."""
    locked = {f: error[:, parse_faults(f)[0].joint] for f, error in errors.items() if f != HEALTHY}
    seen = [fault for fault in locked if fault != HELD_OUT]
    columns = (
        errors[HEALTHY],
        np.concatenate([errors[fault] for fault in seen]),
        np.concatenate([locked[fault] for fault in seen]),
        errors[HELD_OUT],
        locked[HELD_OUT],
    )
    return [1e3 * float(np.sqrt(np.mean(column**2))) for column in columns]


def main(options: Options) -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        training, test, scored = collect(options, Path(folder))
        print(
            f"{len(training)} steps, {options.updates} updates; mrad, mean ± deviation of seeds\n"
        )
        print("| encoder | healthy | seen locks | their joint | joint3 lock | joint3 itself |")
        print("|---|---|---|---|---|---|")
        still = score({fault: test.rows[rows][:, JOINT_STEP] for fault, rows in scored.items()})
        print("| predicting no motion | " + " | ".join(f"{x:.2f}" for x in still) + " |")
        for variant in options.variants:
            config = load_config(variant, [f"training.pretrain_updates={options.updates}"])
            rows = []
            for seed in range(options.seeds):
                learner = Learner(config, seed)
                predictor = learner.predictor
                assert predictor is not None
                fit_normalisers(training, learner.sac.actor, predictor)
                for number in range(options.updates):
                    learner.pretraining.update(training, number)
                errors = {f: joint_errors(test, predictor, np.array(i)) for f, i in scored.items()}
                rows.append(score(errors))
            cells = (
                f"{statistics.mean(found):.2f}"
                + (f" ± {statistics.stdev(found):.2f}" if len(found) > 1 else "")
                for found in zip(*rows, strict=True)
            )
            print(f"| {variant} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(tyro.cli(Options, description=__doc__))
