"""Pre-training of the paper's encoders by prediction alone, on the steps of a replay."""

import math

import numpy as np
import torch

from capable_ros.networks.features import JOINT_STEP
from capable_ros.networks.film import Actor
from capable_ros.networks.predictor import Predictor, applied_correction
from capable_ros.training.replay import LATENT, Indices, Replay
from capable_ros.training.settings import TrainingSettings

_FIT_STEPS = 50_000  # at most, for the statistics
_RAMP = 0.05  # of the updates, over which the learning rate rises
_BLOCK = 512  # windows encoded at a time


def fit_normalisers(replay: Replay, actor: Actor, predictor: Predictor | None) -> None:
    indices = np.arange(0, len(replay), math.ceil(len(replay) / _FIT_STEPS))
    steps = replay.steps(indices, windows=False)
    actor.normaliser.fit(steps.observation)
    if predictor is not None:
        predictor.fit(steps.now)


class Pretraining:
    """`actor` is here for its normalisation of the observation."""

    def __init__(
        self, settings: TrainingSettings, predictor: Predictor, actor: Actor, seed: int
    ) -> None:
        self._settings, self._seed = settings, seed
        self._predictor, self._actor = predictor, actor
        self.optimiser = torch.optim.Adam(predictor.parameters(), fused=True)

    def update(self, replay: Replay, number: int) -> float:
        settings, predictor = self._settings, self._predictor
        done = (number + 0.5) / settings.pretrain_updates
        rate = settings.pretrain_learning_rate * min(done / _RAMP, 1 - done)
        self.optimiser.param_groups[0]["lr"] = rate
        random = np.random.default_rng([self._seed, 3, number])
        steps = replay.steps(replay.draw(settings.pretrain_batch, random), windows=True)
        assert steps.past is not None
        joints, latent = predictor.encode(steps.past, steps.now)
        loss = predictor.loss(joints, latent, self._actor.normalise(steps.observation), steps.now)
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(predictor.parameters(), 1.0)
        self.optimiser.step()
        return loss.item()


@torch.no_grad()
def store_latents(replay: Replay, predictor: Predictor) -> None:
    for indices in _blocks(np.arange(len(replay))):
        steps = replay.steps(indices, windows=True)
        assert steps.past is not None
        replay.rows[indices, LATENT] = predictor.encode(steps.past, steps.now)[1].cpu().numpy()


@torch.no_grad()
def joint_errors(replay: Replay, predictor: Predictor, indices: Indices) -> np.ndarray:
    """Predicted minus realised joint steps (len(indices), 7), rad."""
    errors = []
    for block in _blocks(indices):
        steps = replay.steps(block, windows=True)
        assert steps.past is not None
        joints = predictor.encode(steps.past, steps.now)[0]
        predicted = predictor.joint_step(joints, applied_correction(steps.now))
        errors.append(predicted - steps.now[:, JOINT_STEP])
    return torch.cat(errors).cpu().numpy()


def _blocks(indices: Indices) -> list[Indices]:
    return np.array_split(indices, math.ceil(len(indices) / _BLOCK))
