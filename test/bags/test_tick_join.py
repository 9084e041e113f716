import random
from types import SimpleNamespace

import pytest

from capable_ros.bags.tick_join import PARTS, TickJoin

# A first episode that ends before its last action, a second, and a graph that was started again.
TICKS = [(2, 0), (2, 1), (2, 2), (3, 0), (3, 1), (3, 2), (2, 0), (2, 1), (2, 2)]
LOST = {"action": {2}, "estimate": {2, 4, 8}, "snapshot": {6}}


def message(place):
    episode, tick = TICKS[place]
    header = SimpleNamespace(stamp=SimpleNamespace(sec=100 - place, nanosec=0))
    return SimpleNamespace(header=header, episode=episode, tick=tick, place=place)


@pytest.mark.parametrize("seed", range(20))
def test_any_interleaving_gives_the_ticks_that_the_encoder_took(seed):
    queues = {part: [message(n) for n in range(9) if n not in LOST[part]] for part in PARTS}
    order = [part for part, queue in queues.items() for _ in queue]
    random.Random(seed).shuffle(order)
    join = TickJoin()
    ticks = [tick for part in order for tick in join.add(part, queues[part].pop(0))]
    ticks += join.finish()
    assert [tick.snapshot.place for tick in ticks] == [0, 1, 3, 4, 5, 7]
    assert [tick.action.place for tick in ticks] == [0, 1, 3, 4, 5, 7]
    assert [tick.estimate and tick.estimate.place for tick in ticks] == [0, 1, 3, None, 5, 7]
