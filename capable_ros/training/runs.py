"""From what a user typed to the runs of a sweep, and what each run records of itself."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from capable_ros.control.settings import AllocationSettings, ControllerSettings
from capable_ros.evaluation.pool import Pool
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config
from capable_ros.sim.simulator import SimSettings
from capable_ros.training.settings import SacSettings, TrainingSettings
from capable_ros.training.state import Log

_OWN = (TrainingSettings, SacSettings, NetworkSettings)
_SHARED = (ActionSpace, SimSettings, ControllerSettings, AllocationSettings, Pool)
_MAY_CHANGE = {"steps", "save_every"}  # between a run and its resumption


@dataclass(frozen=True)
class Run:
    config: Config
    seed: int
    folder: Path
    command: str = ""

    def identity(self) -> dict[str, Any]:
        """What the weights depend on."""
        sections = {
            kind.section: self.config.get(kind).model_dump(mode="json", exclude=_MAY_CHANGE)
            for kind in (*_OWN, *_SHARED)
        }
        others = {name: v for name, v in self.config.changes.items() if name not in sections}
        return {"seed": self.seed, **sections, "other sections": others}

    def made(self, log: Log, device: str) -> dict[str, Any]:
        recorded = self.config.get(TrainingSettings).policy.startswith("recorded:")
        return {
            "command": self.command,
            "seed": self.seed,
            "steps": log.steps,
            "updates": log.updates,
            "pretrain_updates": len(log.pretrain_losses),
            "cpu_seconds": round(log.cpu_seconds),
            "device": device,
            "start_states": "the recordings'" if recorded else "training",
            "episodes_by_fault": dict(sorted(Counter(e.fault for e in log.episodes).items())),
            "tasks": sorted({episode.task for episode in log.episodes}),
            **{kind.section: self.config.get(kind).model_dump(mode="json") for kind in _OWN[:2]},
        }


def plan_runs(
    configs: Sequence[str], seeds: Sequence[int], changes: Sequence[str], out: Path
) -> list[Run]:
    """One run goes into `out` itself. Each of several gets a folder in it."""
    if not configs or not seeds or not all(0 <= seed < 2**32 for seed in seeds):
        raise UserError(
            "name at least one CONFIG, and seeds from 0 to 4294967295.\n"
            f"The shipped configs are {', '.join(presets())}."
        )
    runs = []
    for text in configs:
        config = load_config(text, changes)
        name = "+".join(Path(layer).stem for layer in _layers(text))
        for seed in seeds:
            words = ["capable", "train", text, "--seed", str(seed)]
            command = shlex.join([*words, "--set", *changes] if changes else words)
            alone = len(configs) == len(seeds) == 1
            runs.append(Run(config, seed, out if alone else out / f"{name}-seed{seed}", command))
    folder, count = Counter(run.folder for run in runs).most_common(1)[0]
    if count > 1:
        raise UserError(f"two runs would share {folder}. Name each config and seed once.")
    return runs


def presets() -> dict[str, Path]:
    own = resource("config", "training").glob("*.yaml")
    return {file.stem: file for file in sorted([*own, resource("config", "presets", "pool.yaml")])}


def load_config(text: str, changes: Sequence[str] = ()) -> Config:
    """`text` is shipped configs and YAML files joined with `+`, each laid over those before it."""
    config, shipped = Config.load(), presets()
    for layer in _layers(text):
        if layer not in shipped and not (Path(layer).suffix or Path(layer).is_file()):
            raise unknown("training config", layer, shipped)
        config = config.override(Config.load(shipped.get(layer, layer)).changes)
    for change in changes:
        config = config.override(_parse_change(change))
    for kind in (*_OWN, *_SHARED):
        config.get(kind)
    return config


def _layers(text: str) -> list[str]:
    return [text] if Path(text).is_file() else text.split("+")


def _parse_change(text: str) -> dict[str, Any]:
    name, equals, value = text.partition("=")
    section, dot, key = name.partition(".")
    if not (equals and dot):
        raise UserError(f"--set takes SECTION.KEY=VALUE, as in training.steps=1e5 (got {text!r}).")
    try:
        return {section: {key: YAML(typ="safe", pure=True).load(value)}}
    except YAMLError:
        raise UserError(f"--set {name}: {value!r} is not a YAML value.") from None
