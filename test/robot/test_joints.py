import pytest

from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import arm_columns, finger_columns, parse_joint

NAMES = [f"panda_joint{number}" for number in range(1, 8)]


@pytest.mark.parametrize("name", ["joint3", "panda_joint3", "fr3_joint3", "fer_joint3"])
def test_a_joint_is_known_with_any_franka_prefix(name):
    assert parse_joint(name) == 2


@pytest.mark.parametrize("name", ["j2", "J2", "2"])
def test_a_number_is_refused_with_both_readings(name):
    with pytest.raises(UserError, match="paper's j2 is 'joint3'; Franka's J2 is 'joint2'"):
        parse_joint(name)


@pytest.mark.parametrize("name", ["", "joint0", "joint8", "panda_finger_joint1", "elbow"])
def test_another_name_is_refused_with_the_choices(name):
    with pytest.raises(UserError, match=r"joint1\.\.joint7"):
        parse_joint(name)


def test_columns_are_found_by_name_among_fingers():
    names = ["panda_finger_joint2", *NAMES[::-1], "panda_finger_joint1"]
    assert [names[column] for column in arm_columns(names)] == NAMES
    assert finger_columns(names) == [8, 0]
    assert arm_columns(["panda_finger_joint1"]) is None


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (NAMES[:6], "expected joint1..joint7"),
        ([*NAMES, NAMES[0]], "listed twice"),
        (NAMES + [f"left_{name}" for name in NAMES], "several arms"),
    ],
)
def test_an_ambiguous_or_partial_arm_is_refused(names, cause):
    with pytest.raises(UserError, match=cause):
        arm_columns(names)


def test_another_arm_s_joint_is_refused():
    assert (
        parse_joint("left_fr3_joint3", "left_fr3_") == parse_joint("fr3_joint3", "left_fr3_") == 2
    )
    with pytest.raises(UserError, match="another arm's: this one has left_fr3_joint1"):
        parse_joint("right_fr3_joint3", "left_fr3_")


def test_another_arm_s_fingers_are_left_out():
    assert finger_columns(["left_fr3_finger_joint1", "right_fr3_finger_joint1"], "left_fr3_") == [
        0,
        0,
    ]
