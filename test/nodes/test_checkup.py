"""`capable doctor` and the live cameras, against a cell's topics over DDS."""

import os
from unittest import mock

import numpy as np
import pytest
from cell_topics import cell, write_config
from PIL import Image as Picture
from policies.servers import CHUNK, openvla_oft_server

from capable_ros.cli.main import main


@pytest.fixture(autouse=True)
def environment(domain):
    with mock.patch.dict(os.environ, ROS_DOMAIN_ID=str(domain)):
        yield


@pytest.fixture
def doctor(tmp_path, capsys):
    config = write_config(tmp_path, max_age=3)

    def doctor(policy, *words, seconds=3):
        given = ["driver:=franka_ros2", "method:=none", f"config:={config}", f"policy:={policy}"]
        flags = ["--out", str(tmp_path / "seen"), "--seconds", str(seconds)]
        return main(["doctor", *given, *words, *flags]), capsys.readouterr().out

    return doctor


def test_a_good_cell_passes_and_the_saved_images_are_the_sent_ones(domain, doctor, tmp_path):
    with cell(domain), openvla_oft_server(lambda _: CHUNK / 100) as server:
        status, report = doctor(server.policy, "instruction:=open the drawer")
    assert status == 0, report
    assert "/cell/front/color/image_raw: 640x480" in report and "gave 8 actions" in report
    sent = server.requests[0]
    for file, key, corner in (
        ("1_full_image", "full_image", 10),
        ("2_wrist_image", "wrist_image", -10),
    ):
        assert np.array_equal(Picture.open(tmp_path / "seen" / f"{file}.png"), sent[key])
        assert sent[key][corner, corner].tolist() == pytest.approx([250, 20, 20], abs=5)
    assert sent["instruction"] == "open the drawer" and sent["state"].shape == (8,)
    assert abs(sent["state"][1]) > 0.05  # the published pose, and not the home pose


def test_a_camera_on_another_clock_is_refused(domain, doctor):
    with cell(domain, wrist_age=40.0), openvla_oft_server(lambda _: CHUNK) as server:
        status, report = doctor(server.policy)
    assert status == 1
    assert (
        "FAIL camera wrist" in report and "is stamped 4" in report and "ok   camera front" in report
    )
    assert "warn clock skew" in report and "ok   server" in report


def test_with_nothing_running_each_missing_part_is_named(domain, doctor, tmp_path):
    with openvla_oft_server(None) as server:
        pass
    status, report = doctor(server.policy, seconds=0.5)
    assert status == 1
    for expected in (
        "/cell/front/color/image_raw has no Image or CompressedImage publisher",
        "nothing on /capable/joint_states",
        "give discovery:=subnet",
        f"{server.port} cannot be reached",
    ):
        assert expected in report
    assert not (tmp_path / "seen").exists()


def test_a_missing_checkpoint_is_named(domain, capsys, tmp_path):
    assert main(["doctor", "method:=paper", f"checkpoint:={tmp_path / 'gone'}"]) == 1
    report = capsys.readouterr().out
    assert "FAIL checkpoint" in report and "gone" in report and "ok   inference" in report
