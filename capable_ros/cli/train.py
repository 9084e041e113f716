"""`capable train`"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import tyro

from capable_ros.cli.arguments import parse
from capable_ros.evaluation.executor import available_cores, run_jobs
from capable_ros.robot.errors import UserError


@dataclass(frozen=True)
class Train:
    """Trains a residual. Run the same command again to resume. See docs/training.md."""

    config: tyro.conf.Positional[tuple[str, ...]]
    """Shipped configs or YAML files, joined with +, as in paper+published. Several make a sweep."""
    out: Path
    """The run's folder, which is also its checkpoint. A sweep makes one in it for each run."""
    seed: tuple[int, ...] = (0,)
    """Several make a sweep."""
    set: tuple[str, ...] = ()
    """Single settings, as in training.steps=1e5."""
    workers: int | None = None
    """Runs at a time; by default one for each core."""
    scheduler: str | None = None
    """A Dask scheduler's address. Its workers must see --out under the same path."""


def main(arguments: Sequence[str]) -> int:
    options = parse(Train, "train", arguments)
    for package in ("torch", "onnx", "tensorboard", "mujoco"):
        if not find_spec(package):
            raise UserError(
                f"training needs {package}: run `make setup`, or install capable_ros[sim,train]."
            )
    from capable_ros.training.runs import plan_runs
    from capable_ros.training.trainer import train

    runs = plan_runs(options.config, options.seed, options.set, options.out.absolute())
    workers = min(available_cores(), len(runs)) if options.workers is None else options.workers
    with closing(run_jobs(train, runs, workers, options.scheduler)) as ended:
        for run, log in ended:
            print(f"{run.folder}: {log.steps} steps, {log.updates} updates")
    return 0
