"""The cloned policy's network, and its fit to labelled chunks."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from capable_ros.networks.runtime import Floats
from capable_ros.policies.cloned.features import STATE_SIZE, WAYS
from capable_ros.robot.types import ACTION_SIZE, CHUNK
from capable_ros.training.cloning.settings import CloneSettings

_SCALES = (0.015, 0.05, 0.2)  # m: a way matters to the millimetre near its end, and less far off
_EMBEDDING = 24
_OFFSET = 0.03  # m, for a unit of the instruction's offsets
_ACTION_SCALE = (0.5, 0.5, 0.5, 0.1, 0.1, 0.1, 4.0)  # typical sizes; the gripper's is a logit


class ChunkNetwork(nn.Module):
    """The instruction sets where each way ends, such as at a bowl's rim, and conditions an MLP."""

    def __init__(self, vocabulary_size: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Linear(vocabulary_size, _EMBEDDING)
        self.offsets = nn.Linear(vocabulary_size, WAYS * 3)
        self.entry = nn.Linear(_EMBEDDING + WAYS * 4 * len(_SCALES) + STATE_SIZE, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.SiLU()) for _ in range(3)
        )
        self.head = nn.Linear(width, CHUNK * ACTION_SIZE)

    def forward(self, words: Tensor, ways: Tensor, state: Tensor) -> Tensor:
        ways = ways + _OFFSET * self.offsets(words).reshape(ways.shape)
        level = (ways[..., :2].square().sum(-1, keepdim=True) + 1e-8).sqrt()
        flat = torch.cat([ways, level], -1).reshape(*state.shape[:-1], WAYS * 4)
        zoomed = [torch.tanh(flat / scale) for scale in _SCALES]
        hidden = functional.silu(self.entry(torch.cat([self.embedding(words), *zoomed, state], -1)))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        chunk: Tensor = self.head(hidden).reshape(*state.shape[:-1], CHUNK, ACTION_SIZE)
        return chunk * torch.tensor(_ACTION_SCALE)


def fit(
    network: ChunkNetwork,
    data: Mapping[str, Floats],
    settings: CloneSettings,
    round_index: int,
    random: np.random.Generator,
) -> float:
    """One cycle of the learning rate. Returns the mean loss of its last tenth."""
    tensors = {name: torch.from_numpy(values) for name, values in data.items()}
    peak = settings.learning_rate / (1 + round_index / 4)
    optimiser = torch.optim.AdamW(network.parameters(), peak, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, peak, total_steps=settings.updates)
    scale, losses = torch.tensor(_ACTION_SCALE[:6]), []
    for _ in range(settings.updates):
        rows = torch.from_numpy(random.integers(len(data["chunk"]), size=settings.batch))
        batch = {name: values[rows] for name, values in tensors.items()}
        wanted = batch.pop("chunk")
        chunk = network(**batch)
        # Where the teacher has two ways, an absolute error picks one and a square their mean.
        loss = functional.smooth_l1_loss(chunk[..., :6] / scale, wanted[..., :6] / scale, beta=0.03)
        closes = (wanted[..., 6] > 0).float()
        loss = loss + 0.3 * functional.binary_cross_entropy_with_logits(chunk[..., 6], closes)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    return float(np.mean(losses[-settings.updates // 10 :]))
