"""Builds the paper's networks from their settings, and exports them as a checkpoint's parts."""

import importlib
from typing import Any

import torch
from torch import Tensor, nn

from capable_ros.networks import features as f
from capable_ros.networks.encoder import JointEncoder
from capable_ros.networks.global_history import GlobalHistory
from capable_ros.networks.predictor import Predictor
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import LATENT_SIZE

Signature = tuple[dict[str, Tensor], list[str]]


def make_predictor(method: str, settings: NetworkSettings) -> Predictor:
    if settings.encoder:
        return Predictor(_users_encoder(settings.encoder, settings), settings)
    if method == "paper":
        return Predictor(JointEncoder(settings), settings)
    for switch in ("history", "shared", "attention"):
        if not getattr(settings, switch):
            raise UserError(f"network.{switch} is an ablation of 'paper', not of {method!r}.")
    return Predictor(GlobalHistory(settings), settings)


def signature(inputs: dict[str, list[int]], *outputs: str) -> Signature:
    """Example inputs and the outputs' names, for `export`."""
    generator = torch.Generator().manual_seed(0)
    examples = {name: torch.randn(shape, generator=generator) for name, shape in inputs.items()}
    return {name: 0.1 * example for name, example in examples.items()}, list(outputs)


def encoder_signature() -> Signature:
    return signature(f.ENCODER_INPUTS, "latent", "joint_step")


def actor_signature() -> Signature:
    return signature(f.ACTOR_INPUTS, "output")


def _users_encoder(name: str, settings: NetworkSettings) -> nn.Module:
    """Tried once on zeros, so that a mistake shows before any episode has been simulated."""
    module, _, attribute = name.partition(":")
    tokens, queries = torch.zeros(2, DOF, f.WINDOW, f.TOKEN_SIZE), torch.zeros(2, DOF, f.QUERY_SIZE)
    try:
        encoder: Any = getattr(importlib.import_module(module), attribute)(settings)
        shapes = [tuple(output.shape) for output in encoder(tokens, queries)]
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise UserError(f"encoder {name} failed: {cause:.300}") from None
    expected = [(2, DOF, f.EMBEDDING_SIZE), (2, LATENT_SIZE)]
    if not isinstance(encoder, nn.Module) or shapes != expected:
        raise UserError(
            f"encoder {name} must be a torch module that returns shapes {expected} "
            f"for a batch of 2 (got {shapes})."
        )
    return encoder
