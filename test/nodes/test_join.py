import random
from types import SimpleNamespace

from capable_ros.nodes.join import MAX_PENDING, Join


def joined(inputs=2):
    calls = []
    return Join(inputs, lambda *found: calls.append([(m.episode, m.tick) for m in found])), calls


def message(episode, tick):
    return SimpleNamespace(episode=episode, tick=tick)


def test_topics_may_overtake_each_other_and_the_episode():
    for seed in range(50):
        join, calls = joined(3)
        order = [position for position in range(3) for _ in range(10)] + ["begin"]
        random.Random(seed).shuffle(order)
        ticks = [iter(range(10)) for _ in range(3)]
        for position in order:
            if position == "begin":
                join.begin(4)
            else:
                join.add(position, message(4, next(ticks[position])))
        assert calls == [[(4, tick)] * 3 for tick in range(10)]


def test_other_episodes_and_past_ticks_never_run():
    join, calls = joined()
    join.begin(2)
    for position, episode, tick in [(0, 1, 0), (1, 1, 0), (0, 2, 0), (0, 2, 1), (1, 2, 1)]:
        join.add(position, message(episode, tick))
    for position, tick in [(1, 0), (0, 1), (1, 1)]:
        join.add(position, message(2, tick))
    assert calls == [[(2, 1), (2, 1)]]


def test_a_silent_input_takes_bounded_memory():
    join, calls = joined()
    join.begin(1)
    for tick in range(MAX_PENDING + 1):
        join.add(0, message(1, tick))
    join.add(1, message(1, 0))
    join.add(1, message(1, MAX_PENDING))
    assert calls == [[(1, MAX_PENDING)] * 2]
