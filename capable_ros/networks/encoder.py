"""The paper's encoder: one temporal network for every joint, then attention across the joints.

An encoder maps normalised tokens (batch, 7, 16, 28), oldest first, and queries (batch, 7, 14) to
each joint's embedding c (batch, 7, 32) and the latent z (batch, 64).
"""

import torch
from torch import Tensor, nn

from capable_ros.networks.features import EMBEDDING_SIZE, QUERY_SIZE, TOKEN_SIZE
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import LATENT_SIZE

# The paper gives neither width. These reproduce the parameter counts of its ablations.
_PROJECTION, _ATTENTION = 32, 64


class Temporal(nn.Module):
    """Linear, LayerNorm, SiLU and a GRU: (batch, steps, inputs) to the last hidden state."""

    def __init__(self, inputs: int, projection: int, hidden: int) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.Linear(inputs, projection), nn.LayerNorm(projection), nn.SiLU()
        )
        self.gru = nn.GRU(projection, hidden, batch_first=True)

    def forward(self, steps: Tensor) -> Tensor:
        return self.gru(self.project(steps))[1][0]


def latent_head(inputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, 256), nn.SiLU(), nn.Linear(256, LATENT_SIZE), nn.LayerNorm(LATENT_SIZE)
    )


class JointEncoder(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        copies = 0 if not settings.history else 1 if settings.shared else DOF
        self.temporal = nn.ModuleList(
            nn.Sequential(Temporal(TOKEN_SIZE, _PROJECTION, 128), nn.Linear(128, EMBEDDING_SIZE))
            for _ in range(copies)
        )
        self.compose = nn.Linear(EMBEDDING_SIZE + QUERY_SIZE, _ATTENTION)
        self.attention = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(_ATTENTION, 4, 256, dropout=0.0, batch_first=True)
                for _ in range(2 if settings.attention else 0)
            )
        )
        self.head = latent_head(_ATTENTION)

    def forward(self, tokens: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
        embeddings = self._embed(tokens)
        joints = self.attention(self.compose(torch.cat([embeddings, queries], dim=-1)))
        return embeddings, self.head(joints.mean(dim=1))

    def _embed(self, tokens: Tensor) -> Tensor:
        if len(self.temporal) == 1:
            return self.temporal[0](tokens.flatten(0, 1)).reshape(-1, DOF, EMBEDDING_SIZE)
        if len(self.temporal) == DOF:
            return torch.stack([own(tokens[:, i]) for i, own in enumerate(self.temporal)], dim=1)
        return tokens.new_zeros(len(tokens), DOF, EMBEDDING_SIZE)
