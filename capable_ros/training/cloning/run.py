"""DAgger: the teacher drives the first round and the pupil the rest. Each round is saved."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from capable_ros.networks.atomic import write_atomically
from capable_ros.networks.checkpoint import DESCRIPTION, Checkpoint
from capable_ros.networks.export import export, load_weights
from capable_ros.networks.runtime import Floats
from capable_ros.policies.cloned.features import Features, shapes, words
from capable_ros.policies.cloned.policy import NAME, PART, ClonedPolicy
from capable_ros.robot.settings import Config
from capable_ros.sim import upstream
from capable_ros.sim.tasks import parse_tasks
from capable_ros.training.cloning.collect import collect
from capable_ros.training.cloning.network import ChunkNetwork, fit
from capable_ros.training.cloning.settings import CloneSettings


def clone(config: Config, seed: int, out: Path) -> Iterator[str]:
    """Yields a line on each step of the work, once `out` holds its result."""
    settings = config.get(CloneSettings)
    tasks = parse_tasks(settings.tasks)
    vocabulary = sorted({word for task in tasks for word in words(upstream.instruction(task))})
    torch.manual_seed(seed)
    network, done = ChunkNetwork(len(vocabulary), settings.width), 0
    if (out / DESCRIPTION).exists():
        part = Checkpoint.open(out, NAME).part(PART)
        network, done = load_weights(network, part), part.made["rounds_done"]
    (out / "labels").mkdir(exist_ok=True)
    features = Features(vocabulary)
    for index in range(done, settings.rounds):
        name, pupil = (
            f"round {index + 1} of {settings.rounds}",
            ClonedPolicy(out) if index else None,
        )
        for number, task in enumerate(tasks):
            if not (file := _labels(out, index, number)).exists():
                random = np.random.default_rng([seed, index, number + 1])
                labels, successes = collect(task, pupil, features, settings.ticks, config, random)
                write_atomically(file, safetensors.numpy.save(labels))
                yield f"{name}: {task} done in {sum(successes)} of {len(successes)} episodes"
        data = _all_labels(out, index + 1, len(tasks))
        loss = fit(network, data, settings, index, np.random.default_rng([seed, index]))
        made = {
            "command": f"capable clone --seed {seed} --out DIR",
            "settings": settings.model_dump(),
            "seed": seed,
            "rounds_done": index + 1,
            "data": f"{len(data['chunk'])} chunks of `scripted`, from training start states",
            "faults_seen": [],
            "loss": loss,
        }
        inputs = {key: torch.randn(shape) for key, shape in shapes(vocabulary).items()}
        sizes = {"vocabulary": vocabulary, "width": settings.width}
        part = export(network, inputs, ["chunk"], network=sizes, made=made)
        Checkpoint(out, NAME, {PART: part}).save()
        yield f"{name}: loss {loss:.4f} on {len(data['chunk'])} chunks"


def _labels(out: Path, round_index: int, task_number: int) -> Path:
    return out / "labels" / f"{round_index}-{task_number}.safetensors"


def _all_labels(out: Path, rounds: int, tasks: int) -> dict[str, Floats]:
    files = [safetensors.numpy.load_file(_labels(out, *key)) for key in np.ndindex(rounds, tasks)]
    return {name: np.concatenate([file[name] for file in files]) for name in files[0]}
