"""Evaluates encoders on a bag, with no ROS, robot or simulator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from capable_ros.bags.bag import Bag
from capable_ros.bags.findings import findings
from capable_ros.bags.joint_topics import Choice
from capable_ros.bags.progress import Progress
from capable_ros.bags.recorded import graph_namespace, recorded_ticks
from capable_ros.bags.resampled import resampled_ticks
from capable_ros.bags.ticks import Ticks
from capable_ros.bags.trace import Trace, run_estimator
from capable_ros.control.methods import Method
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config

READ_ACTIONS = ("paper", "global_history")  # they take the action, and estimate no capability
ENCODERS = ("capable", "classical", *READ_ACTIONS)


@dataclass(frozen=True)
class Run:
    """One encoder on one bag."""

    trace: Trace
    summary: dict[str, Any]


def evaluate(
    path: Path, methods: Sequence[Method], choice: Choice, progress: Progress
) -> list[Run]:
    """A run for each of `methods`, which share one config."""
    with Bag(path) as bag:
        ticks = _ticks(bag, choice, methods[0].config, progress)
        runs = []
        for method in methods:
            if method.name in READ_ACTIONS and not ticks.has_actions:
                raise UserError(
                    f"{path} holds no policy actions, which the encoder of {method.name!r} reads. "
                    "Use 'capable' or 'classical'."
                )
            estimator = replace(method, config=ticks.config).estimator(ticks.arm)
            trace = run_estimator(ticks, estimator, progress.task(label(method), ticks.most))
            if not trace.trusted.any():
                why = " ".join(ticks.notes)
                raise UserError(f"{path} has no tick in which the arm followed commands. {why}")
            found = findings(trace, ticks)
            notes = [*bag.notes, *ticks.notes]
            found["estimates_capability"] = method.name not in READ_ACTIONS
            if not found["estimates_capability"]:
                found["detection"] = None
                notes.append("This encoder gives a latent and predictions, and finds no faults.")
            elif untested := ", ".join(found["untested_joints"]):
                notes.append(f"Hardly commanded to move, so a fault would not show: {untested}.")
            about = {"bag": str(path), "encoder": label(method), "topics": ticks.topics}
            runs.append(Run(trace, about | {"cut_short": bag.cut_short, "notes": notes} | found))
        return runs


def label(method: Method) -> str:
    return f"{method.name} ({method.checkpoint})" if method.checkpoint else method.name


def _ticks(bag: Bag, choice: Choice, config: Config, progress: Progress) -> Ticks:
    if (namespace := graph_namespace(bag, choice)) is not None:
        return recorded_ticks(bag, namespace, config)
    return resampled_ticks(bag, choice, config, progress)
