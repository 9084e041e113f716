"""The learned estimate against `classical`'s, under the same allocation, on the harder cases.

`scripted`'s actions on a healthy arm are replayed open loop, so only the controller can restore the
motion. The error is the distance from the path of the same arm without a fault. `classical` gets
the best of several settings for each case, and `capable` the same weights for all. `oracle` is told
the fault: what it leaves is the controller's error, and not the estimate's.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any
from unittest import mock

import numpy as np
import tyro

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Episode, Loop
from capable_ros.evaluation.measures import measure, path_error_mm, tool_path
from capable_ros.policies.recorded import RecordedPolicy, Recording
from capable_ros.policies.registry import make_policy
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.settings import Config
from capable_ros.robot.types import ArmState
from capable_ros.sim import simulator
from capable_ros.sim.scene import load_scene
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import parse_tasks

SOFT = np.array([600, 600, 600, 600, 250, 150, 50.0])  # Nm/rad, as in libfranka's torque examples
PRESS = np.tile([0.15, 0.1, -0.6, 0, 0, 0, 1.0], (80, 1))  # down onto the table, and along it
CLASSICAL = ({}, {"adaptation": 0.12}, {"noise": 0.002, "tolerance": 2.0})


@dataclass(frozen=True)
class Case:
    faults: tuple[str, ...]
    press: bool = False
    noise: float = 0.0  # rad, on each measured angle
    soft: bool = False


LOCK = ("healthy", "lock:joint3@15")
CASES = {
    "graded": Case(("damping:joint3=300", "friction:joint3=15", "authority:joint3=0.03")),
    "graded, joint2 or joint4": Case(
        ("damping:joint2=50", "friction:joint4=10", "authority:joint2=0.1")
    ),
    "range": Case(("range:joint1=0.02", "range:joint6=0.05")),
    "contact": Case(LOCK, press=True),
    "noise": Case(LOCK, noise=3e-4),
    "soft gains": Case(LOCK, soft=True),
}


class Noisy(simulator.Simulator):
    noise, random = 0.0, np.random.default_rng(0)

    def state(self) -> ArmState:
        state = super().state()
        return replace(state, q=state.q + self.noise * self.random.standard_normal(len(state.q)))


def replay(start: Start, actions: np.ndarray, case: Case, method: Method, fault: str) -> Episode:
    arm = simulator.simulated_arm()
    arm = replace(arm, stiffness=SOFT) if case.soft else arm
    with mock.patch.object(simulator, "simulated_arm", lambda: arm):
        rig = Noisy(load_scene(start.task), method.config)
    rig.noise, rig.random = case.noise, np.random.default_rng(start.index)
    policy = RecordedPolicy(Recording(start, PRESS if case.press else actions, None, None))
    return Loop(rig, method).run(policy, start, parse_faults(fault))


def main(
    tasks: tuple[str, ...] = ("libero_spatial:0,2,5,8", "libero_object:1,5,7,9"), episodes: int = 1
) -> None:
    config = Config.load()
    methods = [Method("capable", config), Method("oracle", config)] + [
        Method("classical", config.override({"classical": own | {"allocation": "capable"}}))
        for own in CLASSICAL
    ]
    rows: dict[tuple[str, int], list[Any]] = defaultdict(list)
    for start in (Start(task, index) for task in parse_tasks(tasks) for index in range(episodes)):
        none = Method("none", config)
        loop = Loop(simulator.Simulator(load_scene(start.task), config), none)
        ticks = loop.run(make_policy("scripted", config, start), start).ticks
        actions = np.array([tick.action.proposed for tick in ticks])
        # An arm that trails needs a little longer.
        actions = np.vstack([actions, np.tile([0, 0, 0, 0, 0, 0, actions[-1, 6]], (10, 1))])
        for name, case in CASES.items():
            healthy = replay(start, actions, replace(case, noise=0.0), none, "healthy")
            for fault in case.faults:
                for number, method in enumerate(methods):
                    episode = replay(start, actions, case, method, fault)
                    error = path_error_mm(tool_path(episode), tool_path(healthy))
                    alarms = measure(episode, method.name)["false_alarms"]
                    rows[name, number].append((healthy.success > episode.success, error, alarms))

    print("| case | episodes | estimate | successes lost | mean path error, mm | false alarms |")
    print("|---|---:|---|---:|---:|---:|")
    for name in CASES:
        found = [np.array(rows[name, number], dtype=float) for number in range(len(methods))]
        best = min(found[2:], key=lambda table: table[:, 1].mean())
        for label, table in (("learned", found[0]), ("classical", best), ("oracle", found[1])):
            lost, error, alarms = table[:, 0].sum(), table[:, 1].mean(), table[:, 2].sum()
            print(f"| {name} | {len(table)} | {label} | {lost:.0f} | {error:.2f} | {alarms:.0f} |")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
