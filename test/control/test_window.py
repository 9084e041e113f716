from dataclasses import replace

import numpy as np
from random_ticks import random_ticks

from capable_ros.control.window import Window
from capable_ros.networks import features as f


def angles(ticks):
    """The joint angles of the steps that a window holds after `ticks`."""
    window = Window()
    for tick in ticks:
        window.step(*tick)
    return window.past[window.past.any(axis=1)][:, f.Q]


def expect(found, ticks):
    np.testing.assert_allclose(found, [snapshot.q for snapshot, _ in ticks], atol=1e-6)


def test_it_holds_the_16_steps_before_the_present():
    ticks = random_ticks(20)
    expect(angles(ticks), ticks[3:19])
    expect(angles(ticks[:3]), ticks[:2])


def test_missed_overridden_and_waiting_ticks_are_left_out():
    ticks = random_ticks(8)
    ticks[1] = ticks[1][0], replace(ticks[1][1], waiting=True)
    overridden = replace(ticks[3][0].last, trusted=False)
    ticks[3] = replace(ticks[3][0], last=overridden), ticks[3][1]
    expect(angles(ticks[:5] + ticks[6:]), [ticks[0], ticks[3], ticks[6]])


def test_steps_outlast_an_episode_without_one_across_the_gap():
    first, second = random_ticks(3), random_ticks(2, seed=1, episode=1)
    expect(angles(first + second), [*first[:2], second[0]])
