"""The encoder of `capable`: one recurrent network shared by all joints, with a capability head."""

import torch
from torch import Tensor, nn

from capable_ros.networks.capability_tokens import TOKEN_SIZE
from capable_ros.robot.types import LATENT_SIZE


def _mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, outputs))


class CapabilityEncoder(nn.Module):
    """The GRU carries its state, so a lock is remembered for as long as nothing contradicts it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.embed = nn.Sequential(nn.Linear(TOKEN_SIZE, width), nn.SiLU())
        self.own, self.others = nn.Linear(width, width), nn.Linear(2 * width, width)
        self.memory = nn.GRU(width, width)
        self.attend = nn.Linear(width, 3 * width // 2)
        self.head = _mlp(width + width // 2, width, 6)
        self.place = nn.Sequential(nn.Linear(8, width), nn.SiLU())
        self.pool = nn.Sequential(_mlp(width, width, LATENT_SIZE), nn.LayerNorm(LATENT_SIZE))
        self.tool_decoder = _mlp(LATENT_SIZE + 6, LATENT_SIZE, 6)
        with torch.no_grad():
            # A new encoder believes in a healthy arm, and some of its units forget slowly.
            self.get_parameter("head.2.bias").copy_(torch.tensor([3.0, 3.0, 1.0, 1.0, 0.0, 0.0]))
            self.get_parameter("memory.bias_hh_l0")[width : 2 * width] = torch.linspace(
                -1, 4, width
            )

    def unroll(self, tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From tokens (time, arms, 7, ·) and state (arms, 7, width): the capability's logits
        (time, arms, 7, 2), the weights of `regressors` (time, arms, 7, 4), and the next state."""
        x = self.embed(tokens)
        # Contact and soft gains show across joints, and decide what is worth remembering.
        context = self.others(torch.cat([x.mean(2), x.max(2).values], dim=-1))
        x = nn.functional.silu(self.own(x) + context.unsqueeze(2))
        remembered, last = self.memory(x.flatten(1, 2), state.reshape(1, -1, self.width))
        x = remembered.reshape(x.shape)
        query, key, value = self.attend(x).chunk(3, dim=-1)
        attention = (query @ key.transpose(-1, -2) * (2 / self.width) ** 0.5).softmax(-1)
        output = self.head(torch.cat([x, attention @ value], dim=-1))
        return output[..., :2], output[..., 2:], last.reshape(state.shape)

    def latent(self, capability: Tensor, jacobian: Tensor) -> Tensor:
        """z (..., 64): what the joints' capability (..., 7, 2) means for the tool in this pose."""
        joints = self.place(torch.cat([2 - 2 * capability, jacobian.transpose(-1, -2)], dim=-1))
        return self.pool(joints.mean(-2))

    def forward(self, tokens: Tensor, jacobian: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        """One tick of one arm: capability, latent, the weights of `regressors`, and the state."""
        logits, weights, state = self.unroll(tokens[None, None], state)
        capability = logits[0, 0].sigmoid()
        return capability, self.latent(capability, jacobian), weights[0, 0], state
