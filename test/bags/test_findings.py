"""Scoring, on an estimator whose answers are given."""

import numpy as np
import pytest

from capable_ros.bags.findings import findings
from capable_ros.bags.ticks import BagTick, Ticks
from capable_ros.bags.trace import run_estimator
from capable_ros.control.history import History
from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, ArmState, Estimate, JointCommand

ARM = Arm.load()


class Told:
    def __init__(self, stuck):
        self.stuck, self.resets = stuck, 0

    def reset(self):
        self.resets += 1

    def step(self, snapshot, action):
        self.tick, estimate = snapshot.tick, Estimate(latent=np.ones(64))
        for joint, ticks in self.stuck.items():
            estimate.capability[joint, 1] = 0.1 if snapshot.tick in ticks else 1.0
        return estimate

    def predict(self, commanded):
        return np.full(7, 1e-4 * (2 * self.tick + 1))  # the coming step of `position`


def position(tick):
    return ARM.home + 1e-4 * tick**2


def score(estimator, faults, restart=None):
    def read():
        history = History(ARM, 0.05)
        for tick in range(100):
            command = JointCommand(position(tick), np.full(7, 0.1), 0.0)
            snapshot = history.step(
                ArmState(position(tick), np.zeros(7), np.zeros(2)), None, command
            )
            acting = tuple(fault for fault, ticks in faults.items() if tick in ticks)
            live = np.full(64, 1 + 0.25 * (tick == 50))
            yield BagTick(tick / 10, snapshot, Action.idle(), tick == restart, live, acting)

    ticks = Ticks(read, 103, ARM, Config.load(), JOINTS, {}, [], has_faults=True)
    return findings(run_estimator(ticks, estimator, lambda _: None), ticks)


def test_delay_miss_and_false_alarm():
    faults = {Fault("lock", 1): range(10, 40), Fault("damping", 4, 20.0): range(50, 100)}
    found = score(Told({1: [*range(14, 45), *range(70, 100)]}), faults)
    assert [(e["joint"], e["start"], e["end"], e["ongoing"]) for e in found["events"]] == [
        ("joint2", 1.5, 4.5, False),
        ("joint2", 7.1, 9.9, True),
    ]
    assert found["events"][0]["capability"] == found["events"][0]["capability_positive"] == 0.1
    assert found["events"][0]["capability_negative"] == 1.0
    detection = found["detection"]
    assert (detection["median_delay"], detection["misses"], detection["false_alarms"]) == (
        0.5,
        1,
        1,
    )
    assert [(f["fault"], f["delay_ticks"], f["commanded_ticks"]) for f in detection["faults"]] == [
        ("lock:joint2", 5, 5),
        ("damping:joint5=20", None, 49),
    ]


def test_a_restart_ends_an_impairment_and_the_fault_must_be_found_again():
    estimator = Told({0: [*range(5, 50), *range(58, 100)]})
    found = score(estimator, {Fault("lock", 0): range(100)}, restart=50)
    assert estimator.resets == 2
    assert [(event["start"], event["end"]) for event in found["events"]] == [(0.6, 4.9), (5.9, 9.9)]
    assert [fault["delay_ticks"] for fault in found["detection"]["faults"]] == [6, 9]


def test_a_prediction_is_held_against_the_step_that_follows_it():
    found = score(Told({}), {})
    assert found["prediction"]["encoder_mrad"]["all"] == 0
    steps = 0.1 * (2 * np.arange(99) + 1)
    healthy = np.sqrt(np.mean((5 - steps) ** 2))
    assert found["prediction"]["healthy_mrad"]["joint7"] == pytest.approx(healthy, abs=1e-3)
    assert found["live_latent_difference"] == 0.25
