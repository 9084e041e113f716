from types import SimpleNamespace

import pytest

from capable_ros.drivers import hand_queue


@pytest.mark.parametrize("driver_wakes_first", [False, True])
def test_a_command_waits_for_the_hand_but_not_through_a_pause(monkeypatch, driver_wakes_first):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(hand_queue, "time", clock)
    queue = hand_queue.HandQueue(0.15)
    queue.put(True, 0.1)
    for _ in range(20):
        clock.now += 0.1
        queue.beat()
    assert queue.take() == (True, 0.1)
    queue.put(True, 0.1)
    assert queue.take() is None
    queue.put(False, 0.1)
    clock.now += 0.2
    if driver_wakes_first:
        queue.beat()
    assert queue.take() is None
    queue.put(False, 0.1)
    assert queue.take() == (False, 0.1)
