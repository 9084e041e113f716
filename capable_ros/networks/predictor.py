"""An encoder with the paper's two decoders and its prediction loss."""

import torch
from torch import Tensor, nn
from torch.nn.functional import huber_loss

from capable_ros.networks import features as f
from capable_ros.networks.normaliser import Normaliser
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.types import LATENT_SIZE

KINEMATIC_WEIGHT = 0.25
# The paper does not give the decoders' widths. These bring the whole to its 0.82M parameters.
_JOINT_WIDTH, _TOOL_WIDTH = 128, 296


def _decoder(inputs: int, width: int, outputs: int) -> nn.Module:
    hidden = (nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU())
    return nn.Sequential(*hidden, nn.Linear(width, outputs))


class Predictor(nn.Module):
    """Reads rows (see `features`): `past` is (batch, 16, row) and `now` (batch, row)."""

    def __init__(self, encoder: nn.Module, settings: NetworkSettings) -> None:
        super().__init__()
        self.encoder = encoder
        self.joint_decoder = _decoder(f.EMBEDDING_SIZE + f.QUERY_SIZE + f.ARM, _JOINT_WIDTH, 1)
        self.tool_decoder = _decoder(LATENT_SIZE + f.OBSERVATION_SIZE + f.ARM, _TOOL_WIDTH, 6)
        # Statistics are pooled over the joints, since a joint's own would tell which one it is.
        self.tokens, self.queries = Normaliser(f.TOKEN_SIZE), Normaliser(f.QUERY_SIZE)
        self.joint_steps, self.tool_steps = Normaliser(1), Normaliser(6)
        self._jacobian_query = settings.jacobian_query

    def fit(self, steps: Tensor) -> None:
        self.tokens.fit(steps[:, f.TOKEN])
        self.queries.fit(steps[:, f.QUERY])
        self.joint_steps.fit(steps[:, f.JOINT_STEP])
        self.tool_steps.fit(steps[:, f.TOOL_STEP])

    def encode(self, past: Tensor, now: Tensor) -> tuple[Tensor, Tensor]:
        """Each joint's embedding and query side by side (batch, 7, 46), and z (batch, 64)."""
        queries = self.queries(now[:, f.QUERY])
        if not self._jacobian_query:
            queries[..., f.QUERY_COLUMN] = 0.0
        embeddings, latent = self.encoder(self.tokens(past[..., f.TOKEN]).transpose(1, 2), queries)
        return torch.cat([embeddings, queries], dim=-1), latent

    def joint_step(self, joints: Tensor, correction: Tensor) -> Tensor:
        """The predicted step (batch, 7) in rad, for a `correction` in units of its bound."""
        inputs = torch.cat([joints, correction[:, None].expand(-1, joints.shape[1], -1)], dim=-1)
        return self.joint_decoder(inputs)[..., 0] * self.joint_steps.deviation

    def forward(self, past: Tensor, now: Tensor) -> tuple[Tensor, Tensor]:
        """At run time, unbatched: z, and the joints' step under the policy's own action."""
        joints, latent = self.encode(past[None], now[None])
        return latent[0], self.joint_step(joints, now.new_zeros(1, f.ARM))[0]

    def loss(self, joints: Tensor, latent: Tensor, observation: Tensor, now: Tensor) -> Tensor:
        """Huber terms, each in deviations of its target. `observation` is normalised."""
        joint_unit, tool_unit = self.joint_steps.deviation, self.tool_steps.deviation
        correction = applied_correction(now)
        joint_step = self.joint_step(joints, correction)
        tool_step = self.tool_decoder(torch.cat([latent, observation, correction], dim=-1))
        through_jacobian = (now[:, f.COLUMNS] * joint_step[..., None]).sum(dim=1)
        realised = now[:, f.TOOL_STEP] / tool_unit
        return (
            huber_loss(joint_step / joint_unit, now[:, f.JOINT_STEP] / joint_unit)
            + huber_loss(tool_step, realised)
            + KINEMATIC_WEIGHT * huber_loss(through_jacobian / tool_unit, realised)
        )


def applied_correction(now: Tensor) -> Tensor:
    """What the residual added to each row's action, in units of its bound."""
    return (now[:, f.EXECUTED] - now[:, f.PROPOSED]) / f.BOUND
