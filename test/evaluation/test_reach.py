import numpy as np
import pytest

from capable_ros.evaluation.reach import Reach, impaired_limits
from capable_ros.evaluation.reachability import within_reach
from capable_ros.evaluation.trace import Trace
from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.settings import Config
from capable_ros.sim.tasks import Task

ARM = Arm.load()
REACH = Reach(ARM, Config.load())
STRETCHED = np.array([0, 0.9, 0, -1.2, 0, 2.1, 0.8])


def limits(fault):
    return impaired_limits(ARM, [(fault, ARM.home) for fault in parse_faults(fault)])


@pytest.mark.parametrize("joint", JOINTS)
def test_the_search_finds_what_the_impaired_arm_is_known_to_reach(joint):
    lower, upper = limits(f"lock:{joint}")
    random, found = np.random.default_rng(1), []
    while len(found) < 40:
        known = (ARM.home + random.uniform(-0.9, 0.9, 7)).clip(lower, upper)
        position, axis = REACH.target(known)
        # The search is shown a healthy arm's pose there, so it does not start at the answer.
        healthy = REACH.solve(position, axis, ARM.home, limits("healthy"))
        if healthy is None or position[2] < 0:
            continue
        for _ in range(20):
            at, rotation, jacobian = REACH._kinematics.tool_state(healthy)
            error = np.concatenate([position - at, np.cross(rotation[:, 2], axis)])
            healthy = healthy + 0.5 * np.linalg.pinv(jacobian, 1e-2) @ error
        pose = REACH.search(healthy, (lower, upper))
        found.append(pose is not None)
        if found[-1]:
            (at, direction), (goal, goal_axis) = REACH.target(pose), REACH.target(healthy)
            assert ((lower <= pose) & (pose <= upper)).all()
            assert np.linalg.norm(at - goal) <= 0.015 and direction @ goal_axis >= np.cos(0.35)
    assert sum(found) >= 39


def test_a_locked_elbow_cannot_stretch():
    assert REACH.search(STRETCHED, limits("lock:joint4")) is None
    assert REACH.search(STRETCHED, limits("range:joint4=0.1")) is None
    for fault in ("range:joint4=0.9", "damping:joint4=50", "authority:joint4=0.25", "lock:joint3"):
        assert REACH.search(STRETCHED, limits(fault)) is not None


def test_only_the_key_poses_after_the_onset_count():
    q = np.vstack([np.linspace(ARM.home, STRETCHED, 11), np.linspace(STRETCHED, ARM.home, 11)[1:]])
    gripper = np.where(np.arange(20) < 10, -1.0, 1.0)  # it closes at full stretch
    trace = Trace(q, None, None, gripper, None, None, np.array([0, 0]))
    marks = [
        within_reach(REACH, Task("libero_goal", 0), trace, parse_faults(f"lock:joint4@{onset}"))
        for onset in (0, 10, 19, 50)
    ]
    assert marks == [False, False, True, True]
