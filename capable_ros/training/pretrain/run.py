"""Rounds of collecting and fitting. A run that is killed goes on from its last finished round."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from capable_ros.control.classical import ClassicalSettings
from capable_ros.networks.atomic import write_atomically
from capable_ros.networks.capability import CapabilityEncoder
from capable_ros.networks.capability_tokens import TOKEN_SIZE
from capable_ros.networks.checkpoint import DESCRIPTION, ENCODER, Checkpoint
from capable_ros.networks.export import export, load_weights
from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.settings import Config
from capable_ros.training.pretrain.collect import collect
from capable_ros.training.pretrain.draws import FAMILIES, FAULTED
from capable_ros.training.pretrain.fit import PretrainSettings, fit

METHOD = "capable"


def pretrain(
    settings: PretrainSettings, seed: int, out: Path
) -> Iterator[tuple[int, dict[str, float]]]:
    """Yields each round's number and losses, once `out` holds its checkpoint."""
    torch.manual_seed(seed)
    encoder, done = CapabilityEncoder(settings.width), 0
    if (out / DESCRIPTION).exists():
        part = Checkpoint.open(out, METHOD).part(ENCODER)
        if "statistics" not in part.network:
            raise UserError(
                f"{out} holds an encoder that reads motion alone. It still works as a checkpoint, "
                "but cannot be trained further. Choose a new --out."
            )
        encoder, done = load_weights(encoder, part), part.made["rounds_done"]
    (out / "episodes").mkdir(exist_ok=True)
    files = [out / "episodes" / f"{index}.safetensors" for index in range(settings.rounds)]
    for index in range(done, settings.rounds):
        random = np.random.default_rng([seed, index])
        fresh = collect(encoder, random, settings.episodes, settings.ticks)
        write_atomically(files[index], safetensors.numpy.save(fresh))
        rounds = [safetensors.numpy.load_file(file) for file in files[: index + 1]]
        data = {name: np.concatenate([each.pop(name) for each in rounds], axis=1) for name in fresh}
        losses = fit(encoder, data, settings, index, random)
        made = {
            "command": f"capable pretrain --seed {seed} --out DIR",
            "settings": settings.model_dump(),
            "seed": seed,
            "rounds_done": index + 1,
            "data": "arms without a scene, simulated by the command itself",
            "faults_seen": {"families": list(FAMILIES), "joints": [JOINTS[j] for j in FAULTED]},
            "losses": losses,
        }
        _save(encoder, made, out)
        yield index + 1, losses


def _save(encoder: CapabilityEncoder, made: dict[str, object], out: Path) -> None:
    inputs = {
        "tokens": torch.randn(DOF, TOKEN_SIZE),
        "jacobian": torch.randn(6, DOF),
        "state": torch.zeros(1, DOF, encoder.width),
    }
    outputs = ["capability", "latent", "weights", "next_state"]
    statistics = Config({}).get(ClassicalSettings).model_dump(exclude={"damping", "allocation"})
    network = {"width": encoder.width, "statistics": statistics}
    part = export(encoder, inputs, outputs, network=network, made=made)
    Checkpoint(out, METHOD, {ENCODER: part}).save()
