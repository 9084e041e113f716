"""The actor and the critic, whose hidden features the latent modulates."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from capable_ros.networks.features import ARM, OBSERVATION_SIZE, OBSERVED_MOTION
from capable_ros.networks.normaliser import Normaliser
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.types import LATENT_SIZE

_LOG_STD_RANGE = (-5.0, 1.0)


class Film(nn.Module):
    """(1 + tanh(f(z)) / 2) * features + tanh(g(z)) / 2"""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale, self.shift = nn.Linear(LATENT_SIZE, width), nn.Linear(LATENT_SIZE, width)

    def forward(self, features: Tensor, latent: Tensor) -> Tensor:
        # tanh(x) / 2 = sigmoid(2 x) - 1 / 2, which a CPU computes in a third of the time.
        scale = self.scale(latent).mul_(2).sigmoid_() + 0.5
        return torch.addcmul(self.shift(latent).mul_(2).sigmoid_(), scale, features).sub_(0.5)


class Concatenation(nn.Module):
    """Equal to appending the latent to the first layer's input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.columns = nn.Linear(LATENT_SIZE, width, bias=False)

    def forward(self, features: Tensor, latent: Tensor) -> Tensor:
        return features + self.columns(latent)


class Trunk(nn.Module):
    """Everything after the first linear layer."""

    def __init__(self, settings: NetworkSettings, outputs: int) -> None:
        super().__init__()
        kind = {"film": Film, "concatenate": Concatenation, "none": None}[settings.conditioning]
        self.condition = kind(settings.width) if kind else None
        self.hidden = nn.Linear(settings.width, settings.width)
        self.output = nn.Linear(settings.width, outputs)

    def forward(self, features: Tensor, latent: Tensor) -> Tensor:
        if self.condition is not None:
            features = self.condition(features, latent)
        return self.output(self.hidden(features.relu_()).relu_())


class Actor(nn.Module):
    """A Gaussian squashed into [-1, 1]^6. A new actor's deterministic output is exactly zero."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.normaliser = Normaliser(OBSERVATION_SIZE)
        self.observe = nn.Linear(OBSERVATION_SIZE, settings.width)
        self.trunk = Trunk(settings, 2 * ARM)
        nn.init.zeros_(self.trunk.output.weight)
        nn.init.zeros_(self.trunk.output.bias)
        self._history = settings.history

    def normalise(self, observation: Tensor) -> Tensor:
        """The observation as actor, critics and decoder read it."""
        normalised = self.normaliser(observation)
        if not self._history:
            normalised[..., OBSERVED_MOTION] = 0.0
        return normalised

    def forward(self, observation: Tensor, latent: Tensor) -> Tensor:
        """At run time: the deterministic output for a raw observation."""
        return self.trunk(self.observe(self.normalise(observation)), latent)[..., :ARM].tanh()

    def sample(self, normalised: Tensor, latent: Tensor) -> tuple[Tensor, Tensor]:
        """A reparameterised draw, and the logarithm of its density."""
        mean, log_std = self.trunk(self.observe(normalised), latent).chunk(2, dim=-1)
        log_std = log_std.clamp(*_LOG_STD_RANGE)
        noise = torch.randn_like(mean)
        raw = mean + log_std.exp() * noise
        gaussian = -0.5 * noise.square() - log_std - 0.5 * math.log(2 * math.pi)
        squash = 2 * (math.log(2) - raw - softplus(-2 * raw))  # log(1 - tanh²), without overflow
        return raw.tanh(), (gaussian - squash).sum(dim=-1)


class Critic(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        # Two halves of one layer: the actor's gradient then passes through six columns, not 175.
        self.observe = nn.Linear(OBSERVATION_SIZE, settings.width)
        self.act = nn.Linear(ARM, settings.width, bias=False)
        self.trunk = Trunk(settings, 1)

    def forward(self, normalised: Tensor, latent: Tensor, output: Tensor) -> Tensor:
        return self.trunk(self.observe(normalised) + self.act(output), latent)[..., 0]
