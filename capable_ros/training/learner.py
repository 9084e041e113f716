"""One run's networks and optimisers, and the checkpoint that they make."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from capable_ros.networks.build import actor_signature, encoder_signature, make_predictor
from capable_ros.networks.checkpoint import ACTOR, ENCODER, Checkpoint, Part
from capable_ros.networks.export import export, export_graph
from capable_ros.networks.predictor import Predictor
from capable_ros.networks.runtime import Floats, Graph
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.training.prediction import Pretraining
from capable_ros.training.rollouts import base_method
from capable_ros.training.sac import Sac
from capable_ros.training.settings import SacSettings, TrainingSettings
from capable_ros.training.state import Stateful


class Learner:
    """`capable` has a `given_encoder`. The paper's methods have a `predictor` to train."""

    def __init__(self, config: Config, seed: int) -> None:
        self._config = config
        settings, sac = config.get(TrainingSettings), config.get(SacSettings)
        self._method, self._network = settings.method, config.get(NetworkSettings)
        _check(settings, sac, self._network)
        self.device = "cuda" if sac.train_encoder and torch.cuda.is_available() else "cpu"
        torch.manual_seed(seed)
        self.given_encoder: Part | None = None
        self.predictor: Predictor | None = None
        if settings.method == "capable":
            self.given_encoder = base_method(config).weights().part(ENCODER)
        else:
            self.predictor = make_predictor(settings.method, self._network).to(self.device)
        along = self.predictor if sac.train_encoder else None
        self.sac = Sac(sac, self._network, along, self.device)
        self.stateful: dict[str, Stateful] = {
            "sac": self.sac,
            "critic_optimiser": self.sac.critic_optimiser,
            "actor_optimiser": self.sac.actor_optimiser,
        }
        if self.predictor is not None:
            self.pretraining = Pretraining(settings, self.predictor, self.sac.actor, seed)
            self.stateful |= {
                "predictor": self.predictor,
                "pretraining": self.pretraining.optimiser,
            }

    @torch.inference_mode()
    def explore(self, observation: Floats, latent: Floats) -> list[Floats]:
        inputs = (np.asarray(values, dtype=np.float32) for values in (observation, latent))
        seen, z = (torch.from_numpy(values).to(self.device) for values in inputs)
        return [self.sac.actor.sample(self.sac.actor.normalise(seen), z)[0].cpu().numpy()]

    def encoder(self) -> Graph | None:
        """The predictor as it is now, in the form that runs on the robot."""
        if self.predictor is None:
            return None
        return Graph(export_graph(self.predictor, *encoder_signature()))

    def save_checkpoint(self, folder: Path, made: dict[str, Any]) -> None:
        network, space = self._network.model_dump(), self._config.get(ActionSpace)
        encoder = self.given_encoder
        if encoder is None:
            assert self.predictor is not None
            encoder = export(self.predictor, *encoder_signature(), network=network, made=made)
        actor = export(self.sac.actor, *actor_signature(), network=network, made=made)
        actor = replace(actor, action_space=space, encoder=encoder.digest)
        Checkpoint(folder, self._method, {ENCODER: encoder, ACTOR: actor}).save()


def _check(settings: TrainingSettings, sac: SacSettings, network: NetworkSettings) -> None:
    if settings.method == "capable":
        if sac.train_encoder or settings.controller == "osc":
            raise UserError(
                "'capable' trains on the CPU schedule only: its encoder is frozen, "
                "and allocation needs the joint controller."
            )
        if network.encoder or not (network.shared and network.attention and network.jacobian_query):
            raise UserError("'capable' takes its encoder from training.checkpoint, not `network`.")
    elif settings.checkpoint:
        raise UserError(f"training.checkpoint is for 'capable', not for {settings.method!r}.")
    elif not sac.train_encoder and not settings.pretrain_updates:
        raise UserError(
            "the encoder would never learn: set training.pretrain_updates or sac.train_encoder."
        )
