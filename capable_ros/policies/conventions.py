"""What a served model expects to see, and what its numbers mean."""

from __future__ import annotations

from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import Field, field_validator

from capable_ros.policies.base import Picture
from capable_ros.policies.chunking import NO_JOINT_SPACE
from capable_ros.policies.state_vector import StateLayout
from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.settings import Record, Settings
from capable_ros.robot.types import Array
from capable_ros.sim.tasks import SUITES

# For each gripper convention: the value between open and closed, and the side that closes.
_GRIPPERS = {
    "close_positive": (0.0, 1.0),
    "close_negative": (0.0, -1.0),
    "close_one": (0.5, 1.0),
    "close_zero": (0.5, -1.0),
}

Side = Annotated[int, Field(ge=1, le=4096)]
Offset = Annotated[int, Field(ge=0)]


class View(Record):
    """One image of a request. A camera's picture is cropped, rotated, mirrored and then resized."""

    camera: str = Field(description="Its name in `cameras.topics`.")
    key: str = Field(description="The server's name for it.")
    crop: tuple[Offset, Offset, Side, Side] | None = Field(
        None, description="Left, top, width and height, in the camera's pixels."
    )
    rotate: Literal[0, 90, 180, 270] = Field(0, description="Degrees, anticlockwise.")
    mirror: bool = Field(False, description="Swap left and right.")
    size: tuple[Side, Side] | None = Field(None, description="Width and height that are sent.")
    pad: bool = Field(False, description="Keep the proportions with black bars; else stretch.")

    def prepare(self, picture: Picture) -> Picture:
        if self.crop:
            left, top, width, height = self.crop
            if left + width > picture.shape[1] or top + height > picture.shape[0]:
                raise UserError(
                    f"crop {list(self.crop)} leaves the {picture.shape[1]}x{picture.shape[0]} "
                    f"image of camera {self.camera!r}."
                )
            picture = picture[top : top + height, left : left + width]
        picture = np.rot90(picture, self.rotate // 90)
        picture = np.ascontiguousarray(picture[:, ::-1] if self.mirror else picture)
        return _resized(picture, self.size, self.pad) if self.size else picture


class Conventions(Settings):
    """The section that each kind of server has. Frame, scale and rate are in `action`."""

    servers: dict[str, tuple[str, ...]] = Field(
        description="For a policy named without a URL: the URLs that serve each task suite."
    )
    actions: str = Field(description="What the model emits. Only `end_effector_delta` can be run.")
    gripper: Literal["close_positive", "close_negative", "close_one", "close_zero"] = Field(
        description="Which value closes: +1 or -1 of [-1, 1], or 1 or 0 of [0, 1]."
    )
    chunk: int = Field(ge=1, le=1000, description="Actions to run from a reply before the next.")
    views: tuple[View, ...] = Field(description="The images of a request, in order.")
    state: StateLayout
    instruction_key: str = Field(description="The server's name for the instruction.")

    @field_validator("servers", mode="before")
    @classmethod
    def _by_suite(cls, servers: object) -> object:
        if not isinstance(servers, dict):
            return servers
        for suite in servers:
            if suite not in SUITES:
                raise ValueError(str(unknown("task suite", suite, SUITES)))
        return {suite: [urls] if isinstance(urls, str) else urls for suite, urls in servers.items()}

    @field_validator("actions")
    @classmethod
    def _deltas(cls, actions: str) -> str:
        if "joint" in actions:
            raise ValueError(NO_JOINT_SPACE)
        if actions != "end_effector_delta":
            raise ValueError("only end_effector_delta is supported")
        return actions

    @field_validator("views")
    @classmethod
    def _distinct(cls, views: tuple[View, ...]) -> tuple[View, ...]:
        keys = [view.key for view in views]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"two views have the key {repeated[0]!r}")
        return views

    def libero_gripper(self, values: Array) -> Array:
        """The model's gripper values as -1 (open), +1 (close) or 0 (keep)."""
        middle, closing = _GRIPPERS[self.gripper]
        return closing * np.sign(values - middle)


def _resized(picture: Picture, size: tuple[int, int], pad: bool) -> Picture:
    image, inner = Image.fromarray(picture), size
    if pad:
        # Rounded down and bilinear, as in openpi's training and evaluation.
        shrink = max(image.width / size[0], image.height / size[1])
        inner = (max(1, int(image.width / shrink)), max(1, int(image.height / shrink)))
    canvas = Image.new("RGB", size)
    corner = ((size[0] - inner[0]) // 2, (size[1] - inner[1]) // 2)
    canvas.paste(image.resize(inner, Image.Resampling.BILINEAR), corner)
    return np.asarray(canvas)
