import numpy as np
import pytest
from bag_builder import (
    POSE,
    Entry,
    commanded,
    header,
    joint_state,
    merged,
    ns,
    read_ticks,
    states,
    trajectory,
    write_bag,
)


def reference(tmp_path, arm, *sent):
    """The times of the ticks that have a command, and that command."""
    entries = [Entry("/controller/joint_trajectory", ns(time), message) for time, message in sent]
    ticks = read_ticks(write_bag(tmp_path / "bag", merged(arm, entries)))
    ticks = ticks[ticks[:, 1] == 1]
    return ticks[:, 0], ticks[:, 2:9] + ticks[:, 16:23]


def resting(path=lambda time: POSE + 1e-9 * time):  # a reading that never changes is left out
    return [Entry("/joint_states", ns(t), joint_state(path(t))) for t in np.arange(250) / 50]


def test_overlapping_chunks_replace_each_other(tmp_path):
    offsets = np.arange(1, 17) * 0.05
    # The second half of each chunk is wrong, and never reached.
    sent = [
        (start, trajectory([commanded(start + t) + (t > 0.41) for t in offsets], offsets))
        for start in np.arange(13) * 0.4
    ]
    times, positions = reference(tmp_path, states(), *sent)
    assert len(times) == 99
    assert positions == pytest.approx(np.array([commanded(t) for t in times]), abs=1e-6)


def test_a_lone_goal_starts_from_the_arm_and_velocities_make_it_cubic(tmp_path):
    linear = trajectory([POSE + 0.2], [1.0])
    cubic = trajectory([POSE - 0.2], [1.0], velocities=[np.zeros(7)])
    times, positions = reference(tmp_path, resting(), (1, linear), (3, cubic))
    first, second = times[times < 2.5] - 1, times[times > 2.5] - 3
    assert len(first) == len(second) == 20
    expected = [*(0.2 * first), *(-0.2 * (3 * second**2 - 2 * second**3))]
    assert positions[:, 0] == pytest.approx(expected, abs=1e-6)


def test_the_start_stamp_is_read_by_the_arms_clock(tmp_path):
    arm = resting()
    for entry in arm:
        entry.message.header = header(entry.time - ns(-7))
    late = trajectory([POSE, POSE + 0.2], [0.0, 1.0], stamp=ns(2) - ns(-7))
    times, positions = reference(tmp_path, arm, (1, late))
    assert positions[:, 0] == pytest.approx(np.interp(times, [2, 3], [0, 0.2]), abs=1e-6)
    assert times[-1] == pytest.approx(3)


def test_streamed_points_are_smoothed_where_the_arm_shows_that_they_were(tmp_path):
    def lagging(time):
        return POSE + 0.2 * (1 - np.exp(-time / 0.5))

    sent = [(t, trajectory([POSE + 0.2], [0.5])) for t in np.arange(250) / 50]
    times, positions = reference(tmp_path, resting(lagging), *sent)
    assert positions == pytest.approx(np.array([lagging(t) for t in times]), abs=0.003)
