"""The paper's baseline: all seven tokens in one recurrent model, with no structure by joint."""

import torch
from torch import Tensor, nn

from capable_ros.networks.encoder import Temporal, latent_head
from capable_ros.networks.features import EMBEDDING_SIZE, QUERY_SIZE, TOKEN_SIZE
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.joints import DOF

_HIDDEN = 117  # brings the parameter count within 1% of JointEncoder's


class GlobalHistory(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.temporal = Temporal(DOF * TOKEN_SIZE, _HIDDEN, _HIDDEN)
        self.embed = nn.Linear(_HIDDEN, DOF * EMBEDDING_SIZE)  # for the same decoders and targets
        self.head = latent_head(_HIDDEN + DOF * QUERY_SIZE)

    def forward(self, tokens: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
        state = self.temporal(tokens.transpose(1, 2).flatten(2))
        latent = self.head(torch.cat([state, queries.flatten(1)], dim=-1))
        return self.embed(state).reshape(-1, DOF, EMBEDDING_SIZE), latent
