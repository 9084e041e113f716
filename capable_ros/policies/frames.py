"""Pictures from `sensor_msgs/Image` and `CompressedImage` messages, read by field name."""

import io
from typing import Any

import numpy as np
from PIL import Image

from capable_ros.policies.base import Picture
from capable_ros.robot.errors import UserError

MAX_PIXELS = 1 << 25  # an 8K frame
# Each encoding's bytes per pixel, and where red, green and blue are among them.
_ENCODINGS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
}


def decode(message: Any, topic: str) -> Picture:
    return _raw(message, topic) if hasattr(message, "encoding") else _compressed(message, topic)


def stamp_seconds(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def check_fresh(topic: str, stamp: float, arrived: float, now: float, max_age: float) -> None:
    """Refuses a frame that is too old, by its arrival or by its stamp. Times are in seconds."""
    if now - arrived > max_age:
        raise UserError(f"no image on {topic} for {now - arrived:.2f} s (cameras.max_age).")
    # A stamp from the future would hide any age, so it is no better than an old one.
    if abs(now - stamp) > max_age:
        side = "old" if stamp < now else "ahead of this computer's clock"
        raise UserError(
            f"the image on {topic} is stamped {abs(now - stamp):.2f} s {side} (cameras.max_age).\n"
            "If the camera is live, synchronise its computer's clock with this one's."
        )


def _raw(message: Any, topic: str) -> Picture:
    if message.encoding not in _ENCODINGS:
        raise UserError(
            f"{topic} has the encoding {message.encoding!r}. Choose from {', '.join(_ENCODINGS)}."
        )
    depth, order = _ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    data = np.frombuffer(message.data, np.uint8)
    if not height * width or step < width * depth or data.size != height * step:
        raise UserError(
            f"{topic} holds {data.size} bytes, which is no {width}x{height} {message.encoding} "
            f"image with rows of {step} bytes."
        )
    return data.reshape(height, step)[:, : width * depth].reshape(height, width, depth)[..., order]


def _compressed(message: Any, topic: str) -> Picture:
    # OpenCV takes what it compresses for BGR, so a file made of RGB has red and blue swapped.
    order = -1 if "compressed rgb" in message.format else 1
    try:
        with Image.open(io.BytesIO(message.data), formats=("JPEG", "PNG")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if image.mode not in ("RGB", "RGBA"):
                raise UserError(f"{topic} is not a colour image, but {message.format!r}.")
            return np.asarray(image.convert("RGB"))[..., ::order]
    except Image.DecompressionBombError:
        raise UserError(f"{topic} is larger than the limit of {MAX_PIXELS} pixels.") from None
    except (OSError, SyntaxError):
        raise UserError(f"{topic} holds no whole JPEG or PNG image ({message.format!r}).") from None
