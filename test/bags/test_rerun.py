"""History on a played recording, without ROS: messages are plain objects."""

import random
from types import SimpleNamespace as Message

import numpy as np
import pytest

from capable_ros.bags.rerun import Rerun
from capable_ros.control.history import History
from capable_ros.nodes import convert
from capable_ros.robot.arm import Arm
from capable_ros.robot.types import Action, ArmState, JointCommand

ARM, PREFIX = Arm.load(), "panda_"


def stamp(count):
    return Message(sec=count, nanosec=0)


def recording():
    """The messages of two episodes by topic, and the snapshots' fields."""
    draw, history = np.random.default_rng(0), History(ARM, 0.05)
    names = ("episode", "joint_states", "snapshot", "action", "estimate")
    log = {name: [] for name in (*names, "corrected_action", "joint_command")}
    live = []
    for episode in (2, 4):
        about = {"period": 0.05, "length": 9, "speed_scale": 0.25}
        log["episode"].append(Message(episode=episode, **about, **convert.arm_fields(ARM, PREFIX)))
        history.reset(episode, 9)
        last = ()
        for tick in range(8):
            now = 100 * episode + 10 * tick
            for time in (now - 2, now - 1):  # two joint states a tick; the second is sampled
                q, dq = ARM.home + draw.normal(0, 0.01, 7), draw.normal(size=7)
                state = ArmState(q, dq, np.zeros(2), overridden=tick == 5)
                fields = convert.joint_state_fields(state, PREFIX, 0.25)
                log["joint_states"].append(Message(header=Message(stamp=stamp(time)), **fields))
            live.append(convert.snapshot_fields(history.step(state, *last), PREFIX))
            last = Action(*draw.normal(size=(2, 7))), JointCommand(*draw.normal(size=(2, 7)), 0.0)
            for name, fields in {
                "snapshot": live[-1] | {"state_stamp": stamp(now - 1)},
                "action": {},
                "estimate": {},
                "corrected_action": convert.action_fields(last[0]),
                "joint_command": convert.command_fields(last[1], PREFIX),
            }.items():
                header = Message(stamp=stamp(now))
                log[name].append(Message(header=header, episode=episode, tick=tick, **fields))
    return log, live


def rerun(log, seed):
    order = [name for name, messages in log.items() for _ in messages]
    random.Random(seed).shuffle(order)
    stage, ticks = Rerun(), []
    for name in order:
        stage.add(name, log[name].pop(0))
        ticks += iter(stage.step, None)
    stage.finish()
    ticks += iter(stage.step, None)
    return [convert.snapshot_fields(tick.snapshot, PREFIX) for tick in ticks]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("lost", [None, "joint_states", "joint_command", "estimate", "snapshot"])
def test_any_order_of_arrival_and_a_lost_message_give_the_live_snapshots(seed, lost):
    log, live = recording()
    if lost:
        del log[lost][3]
    if lost == "snapshot":
        del live[3]
    assert rerun(log, seed) == live


def test_snapshots_are_made_anew_from_the_joint_states():
    log, live = recording()
    log["joint_states"][7].position[0] += 0.5
    found = rerun(log, 0)
    assert found[3]["realised"][0] == pytest.approx(live[3]["realised"][0] + 0.5)
    assert found[3]["jacobian"] != live[3]["jacobian"]
