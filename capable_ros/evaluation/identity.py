"""What an episode's result depends on, so that no folder mixes two configurations."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from capable_ros.control.methods import LEARNED, Method
from capable_ros.evaluation.settings import EvalSettings
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.policies.registry import make_policy
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config, Settings
from capable_ros.sim.simulator import SimSettings, simulated_arm
from capable_ros.sim.state import Start

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class _Watched(Config):
    """Notes the sections that are read, so that tuning one method spares another's episodes."""

    read: dict[str, Any] = field(default_factory=dict)

    def get(self, kind: type[S]) -> S:
        settings = super().get(kind)
        self.read[kind.section] = settings.model_dump(mode="json")
        return settings


def shared_identity(config: Config, recorded: Path | None, start: Start) -> dict[str, Any]:
    """What all of a run's episodes have in common. Making the policy also checks it."""
    settings, watched = config.get(EvalSettings), _Watched(config.changes)
    if recorded:
        policy = f"recorded, sha256 {_digest([recorded.read_bytes()])}"
    else:
        policy = settings.policy
        make_policy(policy, watched, start).close()
    kind, _, folder = policy.partition(":")
    if kind == "cloned":
        weights = Checkpoint.open(Path(folder) if folder else resource("models", kind))
        policy += f", sha256 {checkpoint_digest(weights)}"
    return {
        "policy": policy,
        "policy settings": watched.read,
        **settings.model_dump(include={"seed", "controller", "starts", "hold_limit"}),
        **installed_identity(config),
    }


def installed_identity(config: Config) -> dict[str, Any]:
    """The simulation, as this process's installation defines it."""
    watched = _Watched(config.changes)
    watched.get(SimSettings), watched.get(ActionSpace)
    arm = [resource("config", "arms", "panda.yaml"), resource("config", "libero_response.yaml")]
    return {
        "settings": watched.read,
        "arm": _digest(file.read_bytes() for file in arm),
        "versions": {package: version(package) for package in ("capable_ros", "mujoco")},
    }


def method_identities(methods: Mapping[tuple[str, str], Method]) -> dict[str, Any]:
    """An entry for each method and for each given checkpoint. Building a method also checks it."""
    identity: dict[str, Any] = {}
    arm = simulated_arm()
    for (name, digest), method in methods.items():
        watched = _Watched(method.config.changes)
        built = replace(method, config=watched)
        built.estimator(arm, tuple), built.residual(arm), built.controller(arm)
        entry: dict[str, Any] = {"settings": watched.read}
        if digest:
            entry["checkpoint"] = "given"
            identity[f"checkpoint {method.checkpoint}"] = digest
        elif name in LEARNED:
            entry["checkpoint"] = checkpoint_digest(method.weights())
        identity[f"method {name}"] = entry
    return identity


def checkpoint_digest(checkpoint: Checkpoint) -> str:
    parts = [part for _, part in sorted(checkpoint.parts.items())]
    return _digest(content for part in parts for content in (part.weights, part.graph))


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]
