"""Normalisation by mean and deviation, stored with a network's weights."""

import torch
from torch import Tensor, nn

_SMALLEST_DEVIATION = 1e-3
_LIMIT = 10.0  # deviations: an arm in a state that training never saw must not swamp a network


class Normaliser(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))

    def fit(self, values: Tensor) -> None:
        """Takes the statistics of the last axis, over all the others."""
        rows = values.reshape(-1, len(self.mean))
        self.mean.copy_(rows.mean(0))
        self.deviation.copy_(rows.std(0, correction=0).clamp(min=_SMALLEST_DEVIATION))

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.deviation).clamp(-_LIMIT, _LIMIT)
