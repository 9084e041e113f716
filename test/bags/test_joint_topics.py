import pytest
from bag_builder import (
    NAMES,
    Entry,
    array,
    changed,
    commands,
    joint_state,
    merged,
    states,
    write_bag,
)

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_topics import Choice, find_topics
from capable_ros.robot.errors import UserError

UR = ["shoulder_pan_joint", "shoulder_lift_joint", "elbow_joint", "wrist_1_joint"]


def stream(topic, prefix="panda_"):
    return states(seconds=0.5, topic=topic, names=[n.replace("panda_", prefix) for n in NAMES])


def found(tmp_path, *streams, **choice):
    with Bag(write_bag(tmp_path / str(len(list(tmp_path.iterdir()))), merged(*streams))) as bag:
        return [topic.name for topic in find_topics(bag, Choice(**choice))]


@pytest.mark.parametrize(
    "topics",
    [
        ["/joint_states", "/joint_commands"],
        ["/joint_states", "/joint_states_desired"],
        ["/franka/joint_states", "/command/joint_states"],
        ["/state_broadcaster/measured_joint_states", "/state_broadcaster/desired_joint_states"],
    ],
)
def test_names_tell_two_joint_state_topics_apart(tmp_path, topics):
    assert found(tmp_path, *map(stream, topics)) == topics


def test_topics_without_the_arm_are_no_candidates(tmp_path):
    fingers = changed(
        stream("/hand/joint_states"), lambda _: joint_state([0], 0, ["finger_joint1"])
    )
    wrench = commands(seconds=0.5, form=lambda q: array(q[:6]), topic="/wrench")
    positions = commands(seconds=0.5, form=array, topic="/b")
    assert found(tmp_path, stream("/a"), fingers, wrench, positions) == ["/a", "/b"]


def test_candidates_are_listed_and_can_be_chosen(tmp_path):
    streams = [stream(name) for name in ("/joint_states", "/cmd_a", "/cmd_b")]
    with pytest.raises(UserError, match=r"/cmd_a, /cmd_b. Choose with --command-topic"):
        found(tmp_path, *streams)
    assert found(tmp_path, *streams, command_topic="cmd_b") == ["/joint_states", "/cmd_b"]
    with pytest.raises(UserError, match=r"/a, /b. Choose with --state-topic"):
        found(tmp_path, stream("/a"), stream("/b"))
    assert found(tmp_path, stream("/a"), stream("/b"), command_topic="/a") == ["/b", "/a"]
    with pytest.raises(UserError, match="Did you mean '/joint_states'"):
        found(tmp_path, *streams, state_topic="/joint_state")
    with pytest.raises(UserError, match="cannot be both"):
        found(tmp_path, *streams, state_topic="/cmd_a", command_topic="/cmd_a")


def test_a_second_measurement_is_not_taken_for_commands(tmp_path):
    streams = stream("/joint_states"), stream("/franka/joint_states")
    for choice in ({"state_topic": "/joint_states"}, {}):
        with pytest.raises(UserError, match="no joint commands"):
            found(tmp_path, *streams, **choice)


def test_two_arms_on_one_topic_need_a_prefix(tmp_path):
    streams = [stream("/joint_states", arm) for arm in ("left_", "right_")]
    streams += [stream("/left/cmd", "left_"), stream("/right/cmd", "right_")]
    with pytest.raises(UserError, match=r"--prefix from \['left_', 'right_'\]"):
        found(tmp_path, *streams)
    assert found(tmp_path, *streams, prefix="right_") == ["/joint_states", "/right/cmd"]
    with pytest.raises(UserError, match=r"no joints named rigth_joint1.*left_joint1"):
        found(tmp_path, *streams, prefix="rigth_")


def test_other_robots_and_other_contents(tmp_path):
    for names in (UR, [f"joint{number}" for number in range(1, 7)]):
        other = [Entry("/joint_states", 1, joint_state([0] * len(names), 0, names))]
        with pytest.raises(UserError, match=f"another robot.*{names[0]}"):
            found(tmp_path, other)
    with pytest.raises(UserError, match=r"no measured joint states.*/joint_commands"):
        found(tmp_path, commands(seconds=0.5, form=array))
    velocities = commands(seconds=0.5, form=lambda q: joint_state([], velocity=q))
    with pytest.raises(UserError, match=r"(?s)no joint commands.*no finite position"):
        found(tmp_path, stream("/joint_states"), velocities)


def test_public_panda_bag_opens_and_lacks_commands(shared):
    with (
        Bag(shared / "real_arm" / "panda_exciting_trajectory.db3") as bag,
        pytest.raises(UserError, match=r"/joint_states, 727 messages\) but no joint commands"),
    ):
        find_topics(bag, Choice())
