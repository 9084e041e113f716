"""How far the 1 kHz motion passes the workspace box, under saturated actions and unseen locks."""

import numpy as np

from capable_ros.control.controller import Controller
from capable_ros.control.history import History
from capable_ros.control.injector import LockInjector
from capable_ros.control.safety.limits import Limits
from capable_ros.drivers.follower import Follower
from capable_ros.robot.arm import Arm
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, ArmState, Estimate
from capable_ros.robot.workspace import Workspace

PERIOD, STEP, HAND_MASS = 0.05, 0.005, 0.73
ARM, BOX = Arm.load("fr3"), Workspace(lower=(-0.2, -0.3, 0.1), upper=(0.65, 0.3, 0.8))
LAG = {1.0: 0.25, 0.25: 0.04}  # the drivers' `servo_lag` at each speed scale


def overshoot(scale: float, seed: int) -> float:
    random, lead = np.random.default_rng(seed), {"servo_lag": LAG[scale], "yield_torque": 25}
    config = Config.load().override({"controller": lead, "workspace": BOX.model_dump()})
    controller, history = Controller(ARM, config), History(ARM, PERIOD)
    injector, limits = LockInjector(PERIOD), Limits(ARM, BOX, PERIOD)
    follower, worst = Follower(ARM, HAND_MASS, ARM.home), 0.0
    for _ in range(6):
        values = random.choice([-1.0, 0, 1], 7)
        injector.locked[:] = np.arange(7) == random.integers(0, 9)
        for _ in range(20):
            q, dq = np.array(follower.state[:2])
            snapshot = history.step(ArmState(q, dq / scale, np.zeros(2)))
            command = injector.step(controller.step(snapshot, Action(values, values), Estimate()))
            follower.move(limits.step(command)[0].position, PERIOD / scale)
            for _ in range(round(PERIOD / scale / STEP)):
                reached = follower.step(STEP)
            worst = max(worst, limits.excess(np.array(reached)).max())
    return worst


if __name__ == "__main__":
    for scale in LAG:
        worst = max(overshoot(scale, seed) for seed in range(6))
        print(f"speed scale {scale}: {1000 * worst:.1f} mm past the box")
