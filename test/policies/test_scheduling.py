"""The scheduler on a clock of its own: replies come a set number of ticks after their request."""

import itertools
import threading
from concurrent.futures import Future
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capable_ros.policies.base import Policy
from capable_ros.policies.scheduling import ScheduledPolicy
from capable_ros.policies.settings import InferenceSettings
from capable_ros.policies.worker import Worker
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config

PERIOD = 0.05
SETTINGS = Config({}).get(InferenceSettings)


class Counting(Policy):
    """Its observation is the number of actions run, and each action holds its own number."""

    name = "the counter"

    def __init__(self, length=8, end=10_000):
        self.length, self.end, self.resets, self.interrupts = length, end, 0, 0

    def reset(self):
        self.resets += 1

    def interrupt(self):
        self.interrupts += 1

    def infer(self, done):
        chunk = np.zeros((self.length, 7))
        chunk[:, 0] = (done + np.arange(self.length)) / 1000
        return chunk[: max(0, self.end - done)]


class Rig:
    def __init__(self, policy, delays):
        self.tick, self.ran, self.waits, self.pending = 0, [], [], []
        self.delays = itertools.cycle(delays)
        self.stage = ScheduledPolicy(policy, SETTINGS, self.submit, lambda: self.tick * PERIOD)
        self.stage.reset(PERIOD)

    def submit(self, job):
        reply = Future()
        reply.set_running_or_notify_cancel()
        self.pending.append((self.tick + next(self.delays), job, reply))
        return reply

    def run(self, ticks):
        for _ in range(ticks):
            while self.pending and self.pending[0][0] <= self.tick:
                _, job, reply = self.pending.pop(0)
                try:
                    reply.set_result(job())
                except Exception as error:
                    reply.set_exception(error)
            action = self.stage.step(partial(int, len(self.ran)))
            if action is None:
                return
            if action.waiting:
                assert action.executed == pytest.approx(np.zeros(7), abs=1e-8)
                self.waits.append(self.tick)
            else:
                self.ran.append(round(action.executed[0] * 1000))
            self.tick += 1


@pytest.mark.parametrize("delays", [[1], [3], [4], [3, 4], [2, 3, 2]])
def test_up_to_half_a_chunk_of_delay_never_stalls(delays):
    rig = Rig(Counting(), delays)
    rig.run(200)
    assert rig.waits == list(range(delays[0]))
    assert rig.stage.report.starved == 0 < rig.stage.report.dropped


def test_a_slow_first_request_causes_no_stall_later():
    rig = Rig(Counting(), [20] + [4] * 100)
    rig.run(200)
    assert rig.waits == list(range(20))


@pytest.mark.parametrize("delay", [6, 10])
def test_with_more_delay_whole_chunks_alternate_with_waits(delay):
    rig = Rig(Counting(), [delay])
    rig.run(2 * delay + 8)  # the first two requests overlap
    report = rig.stage.report
    done, starved = len(rig.ran), report.starved
    rig.run(10 * (8 + delay))
    assert rig.ran == list(range(done + 80))
    assert (report.dropped, report.starved - starved) == (4, 10 * delay)
    assert report.latency == pytest.approx(delay * PERIOD)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 18), min_size=1, max_size=6), st.integers(2, 20))
def test_whatever_the_delays_each_action_runs_at_the_step_it_was_meant_for(delays, length):
    rig = Rig(Counting(length, end=40), delays)
    rig.run(3000)
    assert rig.ran == list(range(40))


def test_single_actions_run_on_every_tick():
    rig = Rig(Counting(length=1), [1])
    rig.run(50)
    assert rig.waits == [0]


def test_a_long_wait_stops_for_good_and_its_reply_is_never_run():
    policy = Counting()
    rig = Rig(policy, [2, 50, 1, 1, 1])
    with pytest.raises(UserError, match=r"the counter gave no action for 2 s"):
        rig.run(100)
    assert rig.ran == list(range(8)) and len(rig.waits) <= 2 + 41
    assert policy.interrupts == 1
    rig.ran = [None] * 500
    rig.stage.reset(PERIOD)
    rig.run(15)
    assert rig.ran[500] == 500 and policy.resets == 2


def test_a_reply_that_came_during_a_long_pause_of_the_tick_is_not_run():
    rig = Rig(Counting(), [2])
    rig.run(8)
    rig.tick += 60
    with pytest.raises(UserError, match="no action for 2 s"):
        rig.run(1)


def test_an_error_also_discards_the_actions_that_were_still_queued():
    policy = Counting()
    rig = Rig(policy, [1])
    rig.run(2)
    policy.infer = lambda _: np.full((8, 7), np.nan)
    with pytest.raises(UserError, match="NaN"):
        rig.run(20)
    assert len(rig.ran) < 8
    assert rig.stage.step(lambda: 0).waiting


def test_a_flush_forgets_the_chunk_and_the_request():
    rig = Rig(Counting(), [3])
    rig.run(9)
    assert rig.pending
    rig.stage.flush()
    rig.ran = [None] * 500
    rig.run(4)
    assert rig.ran[500:] == [500]


def test_in_lockstep_whole_chunks_run_however_long_they_take():
    rig = Rig(Counting(), [2, 100])
    rig.stage.reset(None)
    rig.run(118)
    assert rig.ran == list(range(16))
    assert rig.stage.report.dropped == rig.stage.report.starved == 0


def test_clipping_is_counted():
    rig = Rig(Counting(), [1])
    rig.ran = [None] * 998
    rig.run(6)
    assert rig.ran[998:] == [998, 999, 1000, 1000, 1000] and rig.stage.report.clipped == 2


def test_a_stuck_policy_does_not_hold_up_the_tick():
    policy, release = Counting(), threading.Event()
    stage = ScheduledPolicy(policy, SETTINGS, Worker().submit)
    assert all(stage.step(lambda: release.wait(30) * 7).waiting for _ in range(5))
    release.set()
    while (action := stage.step(lambda: 0)).waiting:
        pass
    assert action.executed[0] == 0.007
