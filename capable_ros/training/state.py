"""What a killed run needs to go on: its log, weights and optimisers, in one safetensors file."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from pydantic import BaseModel, ValidationError
from torch import Tensor, nn

from capable_ros.networks.atomic import write_atomically
from capable_ros.robot.errors import UserError

FORMAT = 1

Stateful = nn.Module | torch.optim.Optimizer


class EpisodeRecord(BaseModel):
    task: str
    fault: str
    steps: int
    figures: dict[str, float]  # for the learning curves


class Log(BaseModel):
    """How far a run has come. It only ever describes whole episodes with all their updates."""

    screened: dict[str, float] = {}  # success without a residual, by "task fault"
    episodes: list[EpisodeRecord] = []
    pretrain_losses: list[float] = []
    prepared: bool = False  # normalisation, pre-training and the warm-up's latents are done
    updates: int = 0
    cpu_seconds: float = 0.0

    @property
    def steps(self) -> int:
        return sum(episode.steps for episode in self.episodes)


def save_state(path: Path, log: Log, stateful: Mapping[str, Stateful]) -> None:
    tensors = {
        "log": torch.frombuffer(bytearray(log.model_dump_json(), "utf-8"), dtype=torch.uint8)
    }
    for name, holder in stateful.items():
        state = holder.state_dict()
        if not isinstance(holder, nn.Module):
            slots = state["state"].items()
            state = {
                f"{index}/{key}": value for index, slot in slots for key, value in slot.items()
            }
        tensors |= {f"{name}/{key}": value.cpu().clone() for key, value in state.items()}
    metadata = {"format": str(FORMAT), "sha256": _digest(tensors)}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def load_state(path: Path, stateful: Mapping[str, Stateful]) -> Log:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
        if (version := metadata.get("format")) != str(FORMAT):
            raise UserError(f"{path} has format {version}; this release reads {FORMAT}.")
        if metadata.get("sha256") != _digest(tensors):
            raise UserError(f"{path} is damaged: its hash has changed. Choose a new --out.")
        for name, holder in stateful.items():
            own = {k.partition("/")[2]: v for k, v in tensors.items() if k.startswith(f"{name}/")}
            holder.load_state_dict(own if isinstance(holder, nn.Module) else _slots(holder, own))
        return Log.model_validate_json(tensors["log"].numpy().tobytes())
    except (safetensors.SafetensorError, RuntimeError, ValidationError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"cannot resume from {path}: {cause:.200}\nChoose a new --out.") from None


def _slots(optimiser: torch.optim.Optimizer, tensors: Mapping[str, Tensor]) -> dict:
    slots: dict[int, dict[str, Tensor]] = {}
    for name, value in tensors.items():
        index, key = name.split("/")
        slots.setdefault(int(index), {})[key] = value
    return optimiser.state_dict() | {"state": slots}


def _digest(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
