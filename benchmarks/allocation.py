"""Allocation against pink, from a pose and a target to a joint step. Both solve with DAQP.

Ours also checks the workspace box, which pink is spared.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np
import pink
import pinocchio as pin
from pink.limits import ConfigurationLimit, VelocityLimit

from capable_ros.control.allocation import Allocation
from capable_ros.control.settings import AllocationSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.kinematics import Kinematics, pose_difference
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array

PERIOD, PROBLEMS, ROUNDS = 0.05, 300, 7
ARM = Arm.load()
# Without the terms that pink weighs differently, the two problems are the same.
CONFIG = Config.load().override({"allocation": {"posture_weight": 0, "error_damping": 0}})

Solver = Callable[[Array, pin.SE3], Array]


def ours(capability: Array) -> Solver:
    kinematics, allocation = Kinematics(ARM), Allocation(ARM, CONFIG, PERIOD)

    def solve(q: Array, target: pin.SE3) -> Array:
        position, rotation, jacobian = kinematics.tool_state(q)
        error = pose_difference(target.translation, target.rotation, position, rotation)
        local = (rotation.T @ jacobian.reshape(2, 3, -1)).reshape(6, -1)
        return allocation.step(
            q, local, error.reshape(2, 3).dot(rotation).ravel(), q, capability, 1.0
        )

    return solve


def theirs(capability: Array) -> Solver:
    settings, model = CONFIG.get(AllocationSettings), Kinematics(ARM).model
    model.lowerPositionLimit, model.upperPositionLimit = ARM.lower, ARM.upper
    model.velocityLimit = np.maximum(ARM.velocity * settings.speed * capability[:, 0], 1e-9)
    configuration = pink.Configuration(model, model.createData(), ARM.home)
    turning = np.sqrt([settings.tilt_weight, settings.tilt_weight, settings.yaw_weight])
    tool = pink.FrameTask("tool", position_cost=1.0, orientation_cost=turning)
    effort = pink.tasks.DampingTask(settings.step_weight**0.5 * ARM.torque / ARM.torque.max())
    limits = [ConfigurationLimit(model), VelocityLimit(model)]

    def solve(q: Array, target: pin.SE3) -> Array:
        configuration.update(q)
        tool.set_target(target)
        return PERIOD * pink.solve_ik(configuration, [tool, effort], PERIOD, "daqp", limits=limits)

    return solve


def main() -> None:
    random, kinematics, problems = np.random.default_rng(0), Kinematics(ARM), []
    for q in ARM.home + random.uniform(-0.3, 0.3, (PROBLEMS, 7)):
        position, rotation, _ = kinematics.tool_state(q + random.normal(0, 0.01, 7))
        problems.append((q, pin.SE3(rotation, position)))
    for name, locked in (("healthy", []), ("joint1 locked", [0])):
        capability = np.ones((7, 2))
        capability[locked] = 0.0
        solvers = ours(capability), theirs(capability)
        times: tuple[list[float], ...] = [], []
        steps = [np.zeros(0)] * 2
        for _ in range(ROUNDS):
            for index, solve in enumerate(solvers):
                begin = time.process_time()
                steps[index] = np.array([solve(*problem) for problem in problems])
                times[index].append((time.process_time() - begin) / PROBLEMS * 1e6)
        fast, slow = map(statistics.median, times)
        apart = 1e3 * np.abs(steps[0] - steps[1]).max()
        ratio = f"ours {fast:4.0f} µs, pink {slow:4.0f} µs: {slow / fast:.1f}x"
        print(f"{name:14} {ratio}; steps within {apart:.2f} mrad")


if __name__ == "__main__":
    main()
