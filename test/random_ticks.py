"""Snapshots and actions of an arm that moves at random, for the networks' tests."""

import numpy as np

from capable_ros.control.history import History
from capable_ros.robot.arm import Arm
from capable_ros.robot.types import Action, ArmState, JointCommand


def random_ticks(count, seed=0, episode=0):
    random, arm = np.random.default_rng(seed), Arm.load()
    history, q, action, command = History(arm, 0.05), arm.home, None, None
    history.reset(episode, length=100)
    ticks = []
    for tick in range(count):
        state = ArmState(q, random.normal(size=7), random.uniform(0, 0.04, 2))
        snapshot = history.step(state, action, command)
        proposed = np.clip(random.uniform(-1.2, 1.2, 7), -1, 1)
        ticks.append((snapshot, Action(proposed, proposed, tick % 8 / 8)))
        action = Action(proposed, 0.9 * proposed, tick % 8 / 8)
        step = random.normal(0, 0.01, 7)
        q, command = q + step, JointCommand(q + step, step / 0.05, 0.0)
    return ticks
