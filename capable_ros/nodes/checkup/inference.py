"""One real inference, and the images that go into it."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from capable_ros.nodes.checkup.finding import Finding
from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.chunking import checked_chunk
from capable_ros.policies.server import ServerPolicy
from capable_ros.policies.vla_eval import VlaEvalPolicy
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Array

_BLANK = 2.0  # grey levels: an image that varies less shows nothing


def check_images(policy: Policy, observation: Observation, out: Path) -> Iterator[Finding]:
    images = policy.images(observation) if isinstance(policy, ServerPolicy) else observation.images
    for number, (key, picture) in enumerate(images.items(), 1):
        path = out / f"{number}_{re.sub(r'[^A-Za-z0-9]+', '_', key)}.png"
        try:
            out.mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture).save(path)
        except OSError as error:
            raise UserError(
                f"cannot write {path}: {error.strerror}. Choose another --out."
            ) from None
        saved = f"{key}, {picture.shape[1]}x{picture.shape[0]}, is saved as {path}"
        if picture.std(axis=(0, 1)).max() < _BLANK:
            yield Finding("warn", "image", f"{saved}\nIt is blank: check lens, exposure and crop.")
        else:
            yield Finding("ok", "image", f"{saved}\nCompare it with one from the training data.")


def check_inference(
    policy: Policy, observation: Observation, space: ActionSpace, speed_scale: float
) -> Iterator[Finding]:
    """Asks again if the first answer is slow, since some servers compile on their first request."""
    tick = space.period / speed_scale
    chunk, seconds = _timed(policy, observation)
    if not len(chunk):
        raise UserError(f"{policy.name} returned no actions.")
    budget = max(1, len(chunk) // 2) * tick
    if seconds > budget:
        chunk, seconds = _timed(policy, observation)
    took = f"{policy.name} gave {len(chunk)} actions in {1000 * seconds:.0f} ms"
    if seconds > budget and policy.slow:
        advice = f"Above {1000 * budget:.0f} ms the arm waits between chunks: lower speed_scale."
        if isinstance(policy, VlaEvalPolicy) and len(chunk) == 1:
            advice = "If the server has a chunk_size, give it as vla_eval.server_chunk."
        yield Finding("warn", "inference", f"{took}\n{advice}")
    else:
        yield Finding("ok", "inference", took)

    largest = np.abs(chunk[:, :6]).reshape(-1, 2, 3).max(axis=(0, 2))
    gripper = ("opens", "keeps", "closes")[int(np.sign(chunk[0, 6])) + 1]
    steps = (
        f"deltas up to {1000 * largest[0] * space.translation_scale:.1f} mm and "
        f"{np.degrees(largest[1] * space.rotation_scale):.1f}°; the gripper first {gripper}"
    )
    if clipped := int((np.abs(chunk) > 1).any(axis=1).sum()):
        advice = "Check that the model emits end-effector deltas, and the scales in `action`."
        yield Finding("warn", "actions", f"{steps}; {clipped} would be clipped\n{advice}")
    else:
        yield Finding("ok", "actions", steps)


def _timed(policy: Policy, observation: Observation) -> tuple[Array, float]:
    policy.reset()
    began = time.monotonic()
    return checked_chunk(policy.infer(observation)), time.monotonic() - began
