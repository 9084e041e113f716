import numpy as np
import pytest

from capable_ros.evaluation.statistics import paired_difference, rate, recovered_share


def outcomes(values, task="a"):
    return {(task, episode): float(value) for episode, value in enumerate(values)}


def bounds(interval):
    return [interval["value"], interval["low"], interval["high"]]


def test_a_rate_has_agresti_and_coulls_interval():
    centre, total = (8 + 1.92073) / 13.84146, 13.84146
    half = 1.959964 * np.sqrt(centre * (1 - centre) / total)
    assert bounds(rate(outcomes([1] * 8 + [0] * 2))) == pytest.approx(
        [0.8, centre - half, centre + half], abs=1e-5
    )
    perfect = rate(outcomes([1] * 10))
    assert perfect["high"] == 1 and 0.6 < perfect["low"] < 0.73


def test_a_difference_has_agresti_and_mins_interval():
    won, lost, total = 6 + 0.5, 1 + 0.5, 20 + 2
    half = 1.959964 * np.sqrt(won + lost - (won - lost) ** 2 / total) / total
    first, second = [1] * 6 + [0] + [1] * 9 + [0] * 4, [0] * 6 + [1] + [1] * 9 + [0] * 4
    expected = [0.25, 5 / total - half, 5 / total + half]
    assert bounds(paired_difference(outcomes(first), outcomes(second))) == pytest.approx(expected)


def test_tasks_weigh_the_same_and_a_thin_one_widens_the_interval():
    uneven = rate(outcomes([1] * 98) | outcomes([0] * 2, "b"))
    even = rate(outcomes([1] * 50) | outcomes([0] * 50, "b"))
    assert uneven["value"] == even["value"] == 0.5 and uneven["low"] < even["low"] - 0.1


def test_only_shared_starts_are_compared():
    found = paired_difference(outcomes([1, 1, 0, 0]), outcomes([0, 0]))
    assert (found["value"], found["starts"]) == (1, 2)
    assert paired_difference(outcomes([1]), outcomes([1], "b")) is None


def test_a_share_needs_a_loss_and_its_interval_a_significant_one():
    healthy = outcomes([1] * 10)
    assert recovered_share(healthy, healthy, healthy) is None
    assert bounds(recovered_share(healthy, outcomes([0] + [1] * 9), healthy)) == [
        pytest.approx(1),
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("tasks", "episodes", "spread"), [(10, 5, 0.0), (20, 1, 0.0), (10, 10, 0.05)]
)
def test_the_intervals_cover_the_truth(tasks, episodes, spread):
    random, runs = np.random.default_rng(0), 300
    chances = np.array([0.85, 0.25, 0.95]) + np.linspace(-spread, spread, tasks)[:, None]
    covered = np.zeros(3)
    for _ in range(runs):
        # Half of the starts are equally hard for all three, as paired episodes tend to be.
        luck = random.random((tasks, episodes, 3))
        luck = np.where(random.random((tasks, episodes, 1)) < 0.5, luck[..., :1], luck)
        method, faulted, healthy = (
            {(str(t), e): won for (t, e), won in np.ndenumerate(luck[..., k] < chances[:, k, None])}
            for k in range(3)
        )
        found = (
            rate(method),
            paired_difference(method, faulted),
            recovered_share(method, faulted, healthy),
        )
        truths = zip(found, (0.85, 0.6, 0.6 / 0.7), strict=True)
        covered += [i["low"] is None or i["low"] <= truth <= i["high"] for i, truth in truths]
    assert (covered / runs > 0.92).all() and (covered / runs < 0.995).all()
