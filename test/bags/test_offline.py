import pytest
from bag_builder import commands, merged, ns, states, summary, write_bag

from capable_ros.robot.errors import UserError

METHOD = "classical"
TOLERANCE = 0.15  # s, between rates and across gaps, as docs/bags.md states


def events(path, entries):
    return summary(write_bag(path, entries), METHOD)["events"]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return summary(
        write_bag(tmp_path_factory.mktemp("a") / "a", merged(states(), commands())), METHOD
    )


def test_a_stuck_joint_is_reported_to_the_end(clean):
    (event,) = clean["events"]
    assert event["joint"] == "panda_joint3"
    assert 2.8 < event["start"] < 3.3
    assert (event["end"], event["ongoing"]) == (4.95, True)
    assert event["capability"] < 0.15
    errors = clean["prediction"]
    assert errors["encoder_mrad"]["panda_joint3"] < errors["healthy_mrad"]["panda_joint3"] / 2
    assert (clean["notes"], clean["detection"]) == ([], None)


@pytest.mark.parametrize(
    "entries",
    [
        lambda: merged(states(15), commands(15)),
        lambda: merged(states(1000), commands(15)),
        lambda: merged(states(30), commands(1000)),
        lambda: [e for e in merged(states(), commands()) if not ns(1) < e.time < ns(2)],
        lambda: merged([e for e in states() if not ns(3.5) < e.time < ns(4.5)], commands()),
    ],
)
def test_rates_and_gaps_give_the_same_event(tmp_path, clean, entries):
    (event,), (expected,) = events(tmp_path / "bag", entries()), clean["events"]
    assert event["joint"] == expected["joint"]
    for key in ("start", "end", "capability"):
        assert event[key] == pytest.approx(expected[key], abs=TOLERANCE)


def test_a_joint_that_was_never_commanded_is_not_called_healthy(tmp_path):
    entries = merged(states(stuck=None), commands())
    for entry in entries:
        entry.message.position[4] = 0.0
    found = summary(write_bag(tmp_path / "bag", entries), METHOD)
    assert found["events"] == []
    assert found["untested_joints"] == ["panda_joint5"]
    assert "panda_joint5" in found["notes"][0]


def test_encoders_that_read_actions_refuse_a_bag_without(tmp_path):
    with pytest.raises(UserError, match="no policy actions"):
        summary(write_bag(tmp_path / "bag", merged(states(), commands())), "paper")
