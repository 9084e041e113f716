import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from capable_ros.policies.frames import check_fresh, decode
from capable_ros.robot.errors import UserError

PICTURE = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)


def raw(pixels, encoding, padding=0, **changes):
    rows = np.pad(pixels.reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=9)
    fields = {"height": 5, "width": 7, "step": rows.shape[1], "data": rows.tobytes()}
    return SimpleNamespace(encoding=encoding, **(fields | changes))


def compressed(pixels, form):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, form)
    return SimpleNamespace(format=f"rgb8; {form} compressed bgr8", data=file.getvalue())


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize(
    ("encoding", "order"),
    [("rgb8", [0, 1, 2]), ("bgr8", [2, 1, 0]), ("rgba8", [0, 1, 2, 0]), ("bgra8", [2, 1, 0, 0])],
)
def test_raw_images_come_out_as_rgb(encoding, order, padding):
    assert np.array_equal(decode(raw(PICTURE[..., order], encoding, padding), "/c"), PICTURE)


def test_compressed_images_keep_their_colours():
    assert np.array_equal(decode(compressed(PICTURE, "png"), "/c"), PICTURE)
    swapped = compressed(PICTURE[..., ::-1], "png")
    swapped.format = "rgb8; png compressed rgb8"
    assert np.array_equal(decode(swapped, "/c"), PICTURE)
    orange = np.full((16, 16, 3), (250, 120, 10), np.uint8)
    assert decode(compressed(orange, "jpeg"), "/c")[8, 8].tolist() == pytest.approx(
        [250, 120, 10], abs=3
    )


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (raw(PICTURE, "16UC1"), "encoding '16UC1'. Choose from rgb8, bgr8"),
        (raw(PICTURE, "rgb8", data=b"short"), "holds 5 bytes"),
        (raw(PICTURE, "rgb8", width=8), "no 8x5 rgb8"),
        (raw(PICTURE, "rgb8", height=0, data=b""), "holds 0 bytes"),
        (compressed(PICTURE[..., 0], "png"), "not a colour image"),
        (SimpleNamespace(format="h264", data=b"\0\0\1"), "no whole JPEG or PNG"),
        (SimpleNamespace(format="png", data=compressed(PICTURE, "png").data[:70]), "no whole"),
    ],
)
def test_an_unusable_frame_is_refused_by_topic(message, cause):
    with pytest.raises(UserError, match=f"/wrist .*{cause}"):
        decode(message, "/wrist")


@pytest.mark.parametrize(
    ("stamp", "arrived", "cause"),
    [
        (9.0, 9.0, "no image on /c for 1.00 s"),
        (8.0, 10.0, "2.00 s old"),
        (13.0, 10.0, "3.00 s ahead"),
    ],
)
def test_a_stale_frame_is_refused(stamp, arrived, cause):
    check_fresh("/c", 9.8, 9.9, now=10.0, max_age=0.25)
    with pytest.raises(UserError, match=cause):
        check_fresh("/c", stamp, arrived, now=10.0, max_age=0.25)
