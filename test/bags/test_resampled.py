from dataclasses import replace

import numpy as np
import pytest
from bag_builder import (
    NAMES,
    Entry,
    array,
    changed,
    commanded,
    commands,
    header,
    joint_state,
    make,
    measured,
    merged,
    ns,
    read_ticks,
    states,
    trajectory,
    write_bag,
)

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_messages import NS
from capable_ros.robot.errors import UserError
from capable_ros.robot.messages import nanoseconds

STATES, COMMANDS = states(), commands()
ORDER = [4, 0, 6, 2, 1, 5, 3]
FINGERS = ["panda_finger_joint1", "panda_finger_joint2"]
TIME, TRUSTED, Q, STEP, ERROR = 0, 1, slice(2, 9), slice(9, 16), slice(16, 23)


@pytest.fixture
def ticks(tmp_path):
    paths = (tmp_path / f"bag{number}" for number in range(99))
    return lambda entries, storage="mcap": read_ticks(write_bag(next(paths), entries, storage))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read_ticks(write_bag(tmp_path_factory.mktemp("clean") / "bag", merged(STATES, COMMANDS)))


def assert_true_to_the_motion(ticks, tolerance, at_least=95):
    used = ticks[ticks[:, TRUSTED] == 1]
    assert len(used) >= at_least
    for row in used:
        now, before = commanded(row[TIME]), commanded(row[TIME] - 0.05)
        assert row[Q] == pytest.approx(measured(row[TIME], (2, 2.8)), abs=tolerance)
        assert row[STEP] == pytest.approx(now - before, abs=tolerance)
        assert row[Q] + row[ERROR] == pytest.approx(now, abs=tolerance)


@pytest.mark.parametrize(("state_rate", "command_rate"), [(15, 15), (30, 1000), (1000, 20)])
def test_any_rate_gives_the_motion_at_each_tick(ticks, state_rate, command_rate):
    found = ticks(merged(states(state_rate), commands(command_rate)))
    assert np.diff(found[:, TIME]) == pytest.approx(0.05)
    assert_true_to_the_motion(found, 0.004)  # a lock between two samples rounds off that much


def shuffled(message, prefix="left_fr3_"):
    names = [NAMES[joint].replace("panda_", prefix) for joint in ORDER]
    position = [0.04, *message.position[ORDER], 0.04]
    stamp = nanoseconds(message.header.stamp)
    return joint_state(position, stamp, [FINGERS[0], *names, FINGERS[1]], np.full(9, np.nan))


def others(names, offset):
    message = joint_state([0.0] * len(names), 0, names)
    return [Entry("/joint_states", entry.time + offset, message) for entry in STATES]


def as_commands(form):
    return merged(STATES, commands(form=form))


SAME = {
    "order and prefix": lambda: changed(merged(STATES, COMMANDS), shuffled),
    "no prefix": lambda: changed(merged(STATES, COMMANDS), lambda m: shuffled(m, "")),
    "order changes": lambda: merged(STATES[::2], changed(STATES[1::2], reordered), COMMANDS),
    "fingers apart": lambda: merged(others(FINGERS, 0), STATES, COMMANDS, others(FINGERS, 900)),
    "wheels apart": lambda: merged(STATES, COMMANDS, others(["wheel_joint1", "wheel_joint2"], 9)),
    "topic by topic": lambda: COMMANDS + STATES,
    "no stamps": lambda: merged(changed(STATES, lambda m: replace(m, header=header(0))), COMMANDS),
    "array": lambda: as_commands(array),
    "array with fingers": lambda: as_commands(lambda q: array([*q, 0.04, 0.04])),
    "labelled array": lambda: as_commands(lambda q: array(q[ORDER], [NAMES[j] for j in ORDER])),
    "setpoints": lambda: as_commands(lambda q: trajectory([q], [0.02])),
    "setpoints with an unused time": lambda: as_commands(lambda q: trajectory([q], [1.0])),
}


def reordered(message):
    return shuffled(message, "panda_")


@pytest.mark.parametrize("variant", SAME)
def test_layout_changes_nothing(ticks, clean, variant):
    np.testing.assert_array_equal(ticks(SAME[variant](), "sqlite3"), clean)


def jumped(entries, since, by, log=True):
    def shift(entry):
        message = entry.message
        if stamp := nanoseconds(message.header.stamp):
            message = replace(message, header=header(stamp + round(by * NS)))
        return Entry(entry.topic, entry.time + round(by * NS) * log, message)

    return [shift(entry) if entry.time >= ns(since) else entry for entry in entries]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("by", [-0.5, -100.0])
def test_time_carries_on_after_the_clock_jumps_back(ticks, clean, storage, by):
    for entries in (merged(STATES, COMMANDS), STATES + COMMANDS):
        found = ticks(jumped(entries, 2.01, by), storage)
        assert_true_to_the_motion(found, 0.001)
        assert found[-1, TIME] == clean[-1, TIME]
    np.testing.assert_array_equal(ticks(jumped(merged(STATES, COMMANDS), 2.01, by, False)), clean)


def test_commands_that_begin_after_a_jump_go_with_their_states(ticks):
    found = ticks(jumped(merged(STATES, COMMANDS[125:]), 2.01, -1.5))
    assert_true_to_the_motion(found, 0.001, at_least=48)


def test_a_jump_of_years_forward_costs_nothing(ticks):
    found = ticks(jumped(merged(STATES, COMMANDS), 2.01, 3e8))
    assert len(found) == 100
    assert found[-1, TIME] == pytest.approx(3e8 + 4.95, abs=1e-3)


@pytest.mark.parametrize("lost", ["/joint_states", "/joint_commands", "/joint_"])
def test_nothing_is_made_up_across_a_gap(ticks, lost):
    entries = merged(STATES, COMMANDS)
    found = ticks([e for e in entries if not (lost in e.topic and ns(1) < e.time < ns(2))])
    assert not found[(found[:, TIME] > 1.01) & (found[:, TIME] < 2.01), TRUSTED].any()
    assert_true_to_the_motion(found, 0.001, at_least=78)


def test_positions_that_are_not_numbers_are_a_gap(ticks):
    broken = changed(STATES[51:100], lambda _: joint_state([np.nan] * 7))
    assert_true_to_the_motion(ticks(merged(STATES[:51], broken, STATES[100:], COMMANDS)), 0.001, 78)


def test_stamps_take_out_delays_in_transport(ticks):
    delays = np.resize([0, 60, 40, 20, 0, 0, 7], len(STATES)) * 1_000_000
    late = [replace(e, time=e.time + int(delay)) for e, delay in zip(STATES, delays, strict=True)]
    assert_true_to_the_motion(ticks(merged(late, COMMANDS)), 0.001)


@pytest.mark.parametrize("rate", [50, 200])
def test_states_that_arrive_in_bursts_are_not_gaps(ticks, rate):
    every, sent = NS // 5, states(rate)
    late = [replace(e, time=e.time + (sent[0].time - e.time) % every * 999 // 1000) for e in sent]
    # The last burst ends with no punctual message to measure its delay against.
    assert_true_to_the_motion(ticks(merged(late, COMMANDS))[:96], 0.004)


def test_a_splice_is_not_a_motion(ticks):
    def moved(message):
        return replace(message, position=message.position + 0.4)

    entries = merged(STATES, COMMANDS)
    found = ticks(entries[:202] + changed(entries[202:], moved))
    assert list(np.flatnonzero(found[:, TRUSTED] == 0)) == [0, 41]


def test_only_messages_beside_a_tick_are_decoded_and_no_image(ticks, monkeypatch):
    image = make("sensor_msgs/msg/CompressedImage", header(0), "png", np.zeros(9, np.uint8))
    decoded, decode = [], Bag.decode
    monkeypatch.setattr(Bag, "decode", lambda *given: decoded.append(given[1]) or decode(*given))
    ticks(merged(states(1000, 2), COMMANDS, [Entry("/camera", e.time, image) for e in STATES]))
    assert "/camera" not in decoded
    assert decoded.count("/joint_states") <= 2 * 40 + 20


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (lambda: as_commands(lambda q: array(q - commanded(0))), "not hold this arm's position"),
        (lambda: as_commands(lambda q: array(q[ORDER])), "not hold this arm's position"),
        (lambda: merged(STATES[:100], COMMANDS[150:]), "must overlap"),
        (lambda: merged(STATES, COMMANDS[::50]), "at most 0.3 s apart"),
        (lambda: [replace(e, time=e.time // 100) for e in STATES + COMMANDS], "100 times as fast"),
        (lambda: merged(STATES[:1], COMMANDS[:1]), "must overlap"),
        (
            lambda: changed(STATES + COMMANDS, lambda m: joint_state(np.degrees(m.position))),
            "another robot, or not in radians",
        ),
    ],
)
def test_what_would_give_a_wrong_result_is_refused(ticks, entries, cause):
    with pytest.raises(UserError, match=cause):
        ticks(entries())
