"""A user's policy and encoders, and the settings that make a training run last a moment."""

import numpy as np
from torch import nn

SHORT = (
    "training.policy=training_plugins:Sweep",
    "training.tasks=['libero_object:0']",
    "training.screening_episodes=0",
    "training.warm_up_steps=16",
    "training.steps=32",
    "sac.batch=8",
    "sac.updates_per_step=0.25",
    "sac.critic_warm_up=0",
    "network.width=16",
)


class Sweep:
    """Moves the tool sideways for 16 steps, and ends."""

    def infer(self, observation):
        count = 8 if observation.snapshot.tick < 16 else 0
        return np.tile([0.0, 0.6, 0.0, 0.0, 0.0, 0.0, -1.0], (count, 1))


class MeanEncoder(nn.Module):
    def __init__(self, settings):
        super().__init__()
        self.embed, self.head = nn.Linear(28, 32), nn.Linear(32, 64)

    def forward(self, tokens, queries):
        embeddings = self.embed(tokens.mean(dim=2))
        return embeddings, self.head(embeddings.mean(dim=1))


class NarrowEncoder(MeanEncoder):
    def forward(self, tokens, queries):
        embeddings, latent = super().forward(tokens, queries)
        return embeddings, latent[:, :5]
