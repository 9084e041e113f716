from collections import Counter

import numpy as np
import pytest
from random_ticks import random_ticks

from capable_ros.control.window import Window
from capable_ros.networks import features as f
from capable_ros.training.curriculum import Cell, Curriculum
from capable_ros.training.replay import REWARD, ROW_SIZE, Replay


def rows(length, reward=0.0):
    made = np.ones((length, ROW_SIZE), dtype=np.float32)
    made[:, REWARD], made[:, 0] = reward, np.arange(length)
    return made


def test_the_published_budget_fits_in_4_gb(tmp_path):
    assert Replay(tmp_path / "rows", 1_400_000).rows.nbytes < 1e9


def test_frequencies_match_the_curriculum_whatever_each_cell_holds(tmp_path):
    curriculum = Curriculum({"a": {"one": 0.6, "two": 0.2}, "b": {"one": 0.1}}, healthy_share=0.1)
    expected = {
        Cell("a", "healthy"): 0.05,
        Cell("a", "one"): 0.3375,
        Cell("a", "two"): 0.1125,
        Cell("b", "healthy"): 0.05,
        Cell("b", "one"): 0.45,
    }
    replay, owners = Replay(tmp_path / "rows", 2000), []
    for cell, length in zip([*expected, Cell("b", "one")], (900, 10, 300, 1, 20, 60), strict=True):
        replay.add(cell, rows(length))
        owners += [cell] * length
    replay.weigh(curriculum.replay_shares(replay.cells))
    drawn = replay.draw(100_000, np.random.default_rng(0))
    found = Counter(owners[index] for index in drawn)
    assert {cell: n / len(drawn) for cell, n in found.items()} == pytest.approx(expected, abs=0.005)
    # Within a cell every step counts alike, so its longer episode gives three times as many.
    assert (drawn >= len(replay) - 60).mean() == pytest.approx(0.45 * 0.75, abs=0.005)


def test_returns_sum_three_rewards_and_stop_at_the_episodes_end(tmp_path):
    replay = Replay(tmp_path / "rows", 20)
    replay.add("a", rows(5, [1, 2, 4, 8, 16]))
    replay.add("a", rows(5, 1000))
    batch = replay.batch(np.arange(5), n_step=3, discount=0.5, windows=False)
    assert batch.reward.tolist() == [3, 6, 12, 16, 16]
    assert batch.discount.tolist() == [0.125, 0.125, 0, 0, 0]
    assert batch.later.now[:2, 0].tolist() == [3, 4]


def test_it_gives_the_networks_what_the_robot_gives_them(tmp_path):
    ticks, window, live, stored = random_ticks(21), Window(), [], rows(20)
    for row, tick, (after, _) in zip(stored, ticks, ticks[1:], strict=False):
        window.step(*tick)
        live.append((window.past.copy(), window.observation()))
        row[: f.STEP_SIZE] = np.r_[window.now, f.outcome(after.last)]
    replay = Replay(tmp_path / "rows", 30)
    replay.add("another episode", rows(4))
    replay.add("a", stored)
    steps = replay.steps(np.arange(4, 24), windows=True)
    np.testing.assert_array_equal(steps.past, [past for past, _ in live])
    np.testing.assert_array_equal(steps.observation, [seen for _, seen in live])
