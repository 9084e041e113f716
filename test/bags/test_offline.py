import itertools

import numpy as np
import pytest
from bag_builder import Entry, commands, joint_state, merged, ns, states, summary, write_bag

from capable_ros.robot.errors import UserError

METHOD = "capable"
TOLERANCE = 0.15  # s, and of capability, between rates and across gaps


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


def test_a_reading_that_freezes_whole_is_noted_and_is_not_seven_faults(tmp_path):
    arm = states(stuck=None)
    for entry in arm[200:]:
        entry.message.position = arm[200].message.position
    found = summary(write_bag(tmp_path / "bag", merged(arm, commands())), METHOD)
    assert found["events"] == []
    assert found["notes"][0].endswith("stood still under a command: 19.")


def test_encoders_that_read_actions_refuse_a_bag_without(tmp_path):
    with pytest.raises(UserError, match="no policy actions"):
        summary(write_bag(tmp_path / "bag", merged(states(), commands())), "paper")


def real_log(shared, run, frozen=None):
    """One run of the real arm, at its 50 Hz. `frozen` is (joint, from which row)."""
    with np.load(shared / "real_arm" / "sine_runs.npz") as log:
        commanded, position = log["commanded"][run], log["position"][run]
    if frozen:
        position[frozen[1] :, frozen[0]] = position[frozen[1], frozen[0]]
    return [
        Entry(topic, ns(row / 50), joint_state(values[row], ns(row / 50)))
        for row in range(len(position))
        for topic, values in (("/joint_states", position), ("/joint_commands", commanded))
    ]


@pytest.mark.parametrize("run", [0, 1])
def test_the_real_arms_log_shows_no_impairment(shared, tmp_path, run):
    assert events(tmp_path / "bag", real_log(shared, run)) == []


def test_a_joint_frozen_in_the_real_arms_log_is_found_alone_and_soon(shared, tmp_path):
    delays = []
    for run, joint, row in itertools.product(range(2), range(7), (40, 75, 110, 145)):
        found = events(tmp_path / f"{run}-{joint}-{row}", real_log(shared, run, (joint, row)))
        assert {event["joint"] for event in found} == {f"panda_joint{joint + 1}"}
        delays.append(found[0]["start"] - row / 50)
    print(f"{len(delays)} delays: median {np.median(delays):.2f} s, longest {max(delays):.2f} s")
    assert 0 < min(delays) <= round(max(delays), 6) <= 0.5
