"""The encoder's losses and updates. Every target is motion: none is a fault label."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from capable_ros.networks.capability import CapabilityEncoder
from capable_ros.networks.capability_tokens import regressors, tokens
from capable_ros.robot.joints import DOF
from capable_ros.robot.settings import Settings
from capable_ros.training.pretrain.collect import READ, SEEN, Experience

_WARM_UP = 30  # updates, since each round starts its optimiser afresh
_FORGET_CHANCE = 0.12  # at a window's start, as when a bag begins in mid-motion
_ERROR_FLOOR = 1e-3  # rad: prediction errors count relative to the motion, plus this
_TOOL_SCALE = 0.01  # m and rad
_TOOL_STRIDE = 8  # ticks


class PretrainSettings(Settings):
    section: ClassVar[str] = "pretrain"

    rounds: int = Field(ge=1, le=10_000, description="Times that new episodes are collected.")
    episodes: int = Field(ge=1, le=10_000, description="New episodes in a round.")
    ticks: int = Field(ge=32, le=10_000, description="Length of an episode.")
    updates: int = Field(ge=1, description="Updates in a round, on all episodes so far.")
    batch: int = Field(ge=1, le=4096, description="Episodes in an update.")
    window: int = Field(ge=2, description="Ticks in an update. The state is carried between them.")
    width: int = Field(ge=4, le=1024, multiple_of=2, description="Of the network's layers.")
    learning_rate: float = Field(gt=0, le=1, description="At first; it falls to zero.")
    caution: float = Field(
        gt=0, description="Cost of doubting a healthy joint, against 1 for trusting a stuck one."
    )


def fit(
    encoder: CapabilityEncoder,
    data: Experience,
    settings: PretrainSettings,
    round_: int,
    random: Generator,
) -> dict[str, float]:
    """One round of updates. Returns each loss's mean."""
    optimiser = torch.optim.AdamW(
        encoder.parameters(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
    )
    totals: dict[str, float] = {}
    state = torch.zeros(settings.batch, DOF, encoder.width)
    for update, (window, keep) in zip(
        range(settings.updates), _windows(data, settings, random), strict=False
    ):
        left = 1 - (round_ + update / settings.updates) / settings.rounds
        rate = settings.learning_rate * min(1.0, (update + 1) / _WARM_UP) * min(1.0, 1.5 * left)
        optimiser.param_groups[0]["lr"] = rate
        terms, state = losses(encoder, window, state.detach() * keep, settings.caution)
        optimiser.zero_grad()
        (terms["capability"] + 0.05 * terms["joint_step"] + 0.02 * terms["tool_step"]).backward()
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 0.3)
        optimiser.step()
        for name, value in terms.items():
            totals[name] = totals.get(name, 0.0) + value.item() / settings.updates
    return totals


def losses(
    encoder: CapabilityEncoder, window: Experience, state: Tensor, caution: float
) -> tuple[dict[str, Tensor], Tensor]:
    """The losses on consecutive ticks, and the state after them."""
    logits, weights, state = encoder.unroll(
        torch.from_numpy(tokens(*(window[n] for n in READ))), state
    )
    commanded, realised, error, jacobian = (torch.from_numpy(window[name]) for name in SEEN)
    tried = torch.from_numpy(window["capability"])
    # Weighted by the target alone, so that a graded joint's estimate stays unbiased.
    weight = 1 + (caution - 1) * (tried > 0.95)
    capability = functional.binary_cross_entropy_with_logits(logits, tried, weight)

    terms = regressors(window["commanded"][1:], window["realised"][:-1], window["servo_error"][:-1])
    predicted = (weights[:-1] * torch.from_numpy(terms)).sum(-1)
    scale = commanded[1:].abs() + realised[:-1].abs() + 0.3 * error[:-1].abs() + _ERROR_FLOOR
    joint_step = functional.smooth_l1_loss(predicted / scale, realised[1:] / scale, beta=0.05)

    now, then = slice(0, -1, _TOOL_STRIDE), slice(1, None, _TOOL_STRIDE)
    latent = encoder.latent(logits[now].detach().sigmoid(), jacobian[now])
    asked, made = (
        (jacobian[now] @ step[..., None])[..., 0] / _TOOL_SCALE
        for step in (commanded[then] + error[now], realised[then])
    )
    asked = asked.clamp(-5, 5)
    decoded = asked + encoder.tool_decoder(torch.cat([latent, asked], dim=-1))
    tool_step = functional.smooth_l1_loss(decoded, made)
    return {"capability": capability, "joint_step": joint_step, "tool_step": tool_step}, state


def _windows(
    data: Experience, settings: PretrainSettings, random: Generator
) -> Iterator[tuple[Experience, Tensor]]:
    """For ever: the next ticks of a batch of episodes, and which of them keep their state."""
    while True:
        episodes = random.integers(data["commanded"].shape[1], size=settings.batch)
        # A joint's sign is a convention, so flipping it gives a new episode that is as valid.
        sign = random.choice(np.array([-1, 1], dtype=np.float32), (settings.batch, DOF))
        for start in range(0, settings.ticks - 1, settings.window):
            window = {
                name: array[start : start + settings.window, episodes]
                for name, array in data.items()
            }
            for name in SEEN:
                window[name] *= sign[:, None] if name == "jacobian" else sign
            tried = window["capability"]
            window["capability"] = np.where(sign[..., None] > 0, tried, tried[..., ::-1])
            keep = (random.random((settings.batch, 1, 1)) > _FORGET_CHANCE) & (start > 0)
            yield window, torch.from_numpy(keep)
