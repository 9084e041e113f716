import numpy as np
import pytest
from policies.servers import observation
from scipy.spatial.transform import Rotation

from capable_ros.policies.conventions import View
from capable_ros.policies.openpi import OpenpiConventions
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config

PICTURE = np.arange(24, dtype=np.uint8).reshape(4, 6, 1).repeat(3, axis=2)


def conventions(**changes):
    return Config({}).override({"openpi": changes}).get(OpenpiConventions)


def view(**fields):
    return View(camera="wrist", key="image", **fields)


def test_a_view_crops_then_rotates_then_mirrors():
    assert view(crop=(1, 0, 3, 2)).prepare(PICTURE)[..., 0].tolist() == [[1, 2, 3], [7, 8, 9]]
    turned = view(crop=(1, 0, 3, 2), rotate=90, mirror=True).prepare(PICTURE)
    assert turned[..., 0].tolist() == [[9, 3], [8, 2], [7, 1]]
    with pytest.raises(UserError, match="leaves the 6x4 image of camera 'wrist'"):
        view(crop=(4, 0, 3, 2)).prepare(PICTURE)


def test_padding_keeps_the_proportions():
    white = np.full((480, 640, 3), 255, np.uint8)
    assert view(size=(224, 224)).prepare(white).min() == 255
    padded = view(size=(224, 224), pad=True).prepare(white)
    assert padded.shape == (224, 224, 3)
    assert np.flatnonzero(padded[:, 0, 0]).tolist() == list(range(28, 196))


@pytest.mark.parametrize(
    ("gripper", "opens", "closes"),
    [
        ("close_positive", -0.9, 1.1),
        ("close_negative", 1, -1),
        ("close_one", 0.1, 0.8),
        ("close_zero", 0.8, 0.1),
    ],
)
def test_gripper_conventions(gripper, opens, closes):
    assert conventions(gripper=gripper).libero_gripper(np.array([opens, closes])).tolist() == [
        -1,
        1,
    ]


def test_state_parts_agree_with_scipy():
    seen = observation(Arm.load().home + 0.2)
    arm = seen.snapshot

    def state(*parts, **fields):
        return conventions(state={"parts": parts, **fields}).state.vector(seen)

    for found in (
        Rotation.from_rotvec(state("rotation_vector")),
        Rotation.from_euler("xyz", state("euler_xyz")),
        Rotation.from_quat(state("quaternion_xyzw")),
        Rotation.from_rotvec(state("libero_rotation")),
        Rotation.from_rotvec(state("libero_rotation_shortest")),
    ):
        assert found.as_matrix() == pytest.approx(arm.rotation, abs=1e-3)
    assert state("position") == pytest.approx(arm.position + np.array([-0.6, 0, 0.9]))
    assert state("position", frame="base", offset=(0, 0, 1))[2] == pytest.approx(
        arm.position[2] + 1
    )
    hand = state("joints", "libero_fingers", "gripper_width", "gripper_closure")
    assert hand == pytest.approx([*arm.q, 0.03, -0.02, 0.05, 0.375])


def test_liberos_rotation_does_not_flip_as_the_hand_tilts_through_straight_down():
    layout = conventions(state={"parts": ["libero_rotation"]}).state
    tilts = [Arm.load().home + np.eye(7)[4] * angle for angle in np.linspace(-0.4, 0.4, 21)]
    vectors = np.array([layout.vector(observation(q)) for q in tilts])
    assert np.abs(np.diff(vectors, axis=0)).max() < 0.1
    assert vectors[:, 0].min() < np.pi < vectors[:, 0].max()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": "joint_velocity"}, "joint-space actions are not supported.*'joint_velocity'"),
        ({"actions": "end_effector_pose"}, "only end_effector_delta"),
        ({"servers": {"spatial": "ws://a"}}, "no task suite 'spatial'"),
        ({"views": [{"camera": "a", "key": "k", "rotation": 90}]}, "Did you mean 'rotate'"),
        ({"views": [{"camera": c, "key": "k"} for c in "ab"]}, "two views have the key 'k'"),
        ({"state": {"parts": ["pose"]}}, "openpi.state.parts.0.*'position'"),
    ],
)
def test_bad_conventions_are_refused_by_name(changes, message):
    with pytest.raises(UserError, match=message):
        conventions(**changes)
