"""Soft actor-critic with twin critics, and the paper's routing of gradients to the encoder."""

import copy
import math

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from capable_ros.networks.film import Actor, Critic
from capable_ros.networks.predictor import Predictor
from capable_ros.networks.settings import NetworkSettings
from capable_ros.training.replay import Batch
from capable_ros.training.settings import SacSettings


class Sac(nn.Module):
    """`predictor` is given if the encoder learns along. Otherwise the batch's latents are used."""

    def __init__(
        self,
        settings: SacSettings,
        network: NetworkSettings,
        predictor: Predictor | None = None,
        device: str = "cpu",
    ) -> None:
        super().__init__()
        self.settings, self.predictor = settings, predictor
        self.actor = Actor(network)
        self.critics = nn.ModuleList([Critic(network), Critic(network)])
        self.targets = copy.deepcopy(self.critics).requires_grad_(False)
        self.log_temperature = nn.Parameter(torch.tensor(math.log(settings.temperature)))
        self.to(device)

        self._actor_weights = [*self.actor.parameters(), self.log_temperature]
        self._critic_weights: list[Tensor] = list(self.critics.parameters())
        self._target_weights: list[Tensor] = list(self.targets.parameters())
        groups: list[dict] = [{"params": self._critic_weights}]
        if predictor is not None:
            groups.append({"params": predictor.parameters(), "lr": settings.encoder_learning_rate})
        rate = settings.learning_rate
        self.critic_optimiser = torch.optim.Adam(groups, rate, fused=True)
        self.actor_optimiser = torch.optim.Adam(self._actor_weights, rate, fused=True)

    def update(self, batch: Batch, number: int) -> dict[str, Tensor]:
        """Update `number`, counted from 0. Returns figures for the learning curves."""
        settings, first, later = self.settings, batch.first, batch.later
        observation = self.actor.normalise(first.observation)
        temperature = self.log_temperature.detach().exp()
        figures = {"temperature": temperature}

        # The latent. A learning encoder gets the prediction loss, and a share of the critics'.
        latent, later_latent = first.latent, later.latent
        loss = torch.zeros_like(temperature)
        if self.predictor is not None:
            assert first.past is not None and later.past is not None
            joints, latent = self.predictor.encode(first.past, first.now)
            prediction = self.predictor.loss(joints, latent, observation, first.now)
            loss = settings.prediction_weight * prediction
            figures["prediction_loss"] = prediction.detach()
            latent = latent.detach() + settings.critic_share * (latent - latent.detach())
            with torch.no_grad():
                later_latent = self.predictor.encode(later.past, later.now)[1]

        # The critics regress on the n-step return.
        with torch.no_grad():
            later_observation = self.actor.normalise(later.observation)
            output, log_density = self.actor.sample(later_observation, later_latent)
            value = _lower(self.targets, later_observation, later_latent, output)
            target = batch.reward + batch.discount * (value - temperature * log_density)
        one, other = (critic(observation, latent, batch.output) for critic in self.critics)
        critic_loss = mse_loss(one, target) + mse_loss(other, target)
        self.critic_optimiser.zero_grad()
        (loss + critic_loss).backward()
        self.critic_optimiser.step()
        with torch.no_grad():
            torch._foreach_lerp_(self._target_weights, self._critic_weights, settings.target_rate)
        figures |= {"critic_loss": critic_loss.detach(), "value": target.mean()}

        if number < settings.critic_warm_up or number % settings.actor_every:
            return figures

        # The actor climbs the lower critic, and the temperature holds its entropy at the target.
        latent = latent.detach()
        output, log_density = self.actor.sample(observation, latent)
        value = _lower(self.critics, observation, latent, output)
        entropy = -log_density.mean()
        actor_loss = -value.mean() - temperature * entropy
        temperature_loss = self.log_temperature * (entropy.detach() - settings.target_entropy)
        self.actor_optimiser.zero_grad()
        (actor_loss + temperature_loss).backward(inputs=self._actor_weights)
        self.actor_optimiser.step()
        return figures | {"entropy": entropy.detach()}


def _lower(critics: nn.ModuleList, observation: Tensor, latent: Tensor, output: Tensor) -> Tensor:
    return torch.minimum(*(critic(observation, latent, output) for critic in critics))
