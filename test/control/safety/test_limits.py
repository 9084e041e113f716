import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capable_ros.control.controller import Controller
from capable_ros.control.history import History
from capable_ros.control.injector import LockInjector
from capable_ros.control.safety.limits import Limits
from capable_ros.drivers.follower import Follower
from capable_ros.robot.arm import Arm
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, ArmState, Estimate, JointCommand
from capable_ros.robot.workspace import Workspace

PERIOD, CYCLE = 0.05, 0.001
BOX = Workspace(lower=(-0.2, -0.3, 0.1), upper=(0.65, 0.3, 0.8))
OPEN = Workspace(lower=(-2, -2, -2), upper=(2, 2, 2))


def command(position):
    return JointCommand(np.array(position), np.zeros(7), 1.0)


def assert_within_limits(arm, path, period):
    assert (path >= arm.lower).all() and (path <= arm.upper).all()
    for q, velocity in zip(path, np.diff(path, axis=0) / period, strict=False):
        down, up = arm.velocity_bounds(q)
        assert (velocity >= down - 1e-6).all() and (velocity <= up + 1e-6).all()


def assert_in_box(arm, path, box, tolerance=0.0):
    points = np.array(list(map(Kinematics(arm).points, path)))
    lower, upper = box.corners
    assert (points >= lower - tolerance).all() and (points <= upper + tolerance).all()


_values = st.one_of(st.sampled_from([-1.0, 0.0, 1.0, 1e6]), st.floats(-1, 1))
_bursts = st.tuples(
    st.lists(_values, min_size=7, max_size=7),  # an action
    st.integers(1, 25),  # repeated for so many ticks
    st.sets(st.integers(0, 6), max_size=3),  # with these joints locked
    st.booleans(),  # which the estimate knows, or not
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    name=st.sampled_from(["panda", "fr3"]),
    response=st.sampled_from(["libero", "delta"]),
    box=st.sampled_from([BOX, OPEN]),
    bursts=st.lists(_bursts, min_size=2, max_size=8),
)
def test_any_actions_and_any_locks_keep_the_references_within_limits(name, response, box, bursts):
    arm = Arm.load(name)
    changes = {"action": {"response": response}, "controller": {"servo_lag": 0.15}}
    controller = Controller(arm, Config.load().override(changes | {"workspace": box.model_dump()}))
    history, injector, limits = History(arm, PERIOD), LockInjector(PERIOD), Limits(arm, box, PERIOD)
    follower = Follower(arm, 0.73, arm.home)
    references, motion = [arm.home], [arm.home] * 3
    for values, ticks, locked, known in bursts:
        action, estimate = Action(np.array(values), np.array(values)), Estimate()
        injector.locked[:] = [joint in locked for joint in range(7)]
        estimate.capability[injector.locked] = 0.0 if known else 1.0
        for _ in range(ticks):
            snapshot = history.step(ArmState(*map(np.array, follower.state[:2]), np.zeros(2)))
            reference = limits.step(injector.step(controller.step(snapshot, action, estimate)))[0]
            references.append(reference.position)
            follower.move(reference.position, PERIOD)
            motion += [follower.step(CYCLE) for _ in range(50)]
    references, motion = np.array(references), np.array(motion)

    assert_within_limits(arm, references, PERIOD)
    assert_in_box(arm, references, box)
    assert_within_limits(arm, motion, CYCLE)
    assert (np.abs(np.diff(motion, 2, axis=0)) <= arm.acceleration * CYCLE**2).all()
    assert (np.abs(np.diff(motion, 3, axis=0)) <= arm.jerk * CYCLE**3).all()


@pytest.mark.parametrize("name", ["panda", "fr3"])
@pytest.mark.parametrize("box", [BOX, OPEN])
def test_references_that_no_controller_shaped_are_held_within_limits(name, box):
    arm, random = Arm.load(name), np.random.default_rng(0)
    limits, path, notices = Limits(arm, box, PERIOD), [arm.home], set()
    for wild in random.uniform(-6, 6, (12, 7)):
        for _ in range(50):
            limited, notice = limits.step(command(wild))
            np.testing.assert_allclose(limited.velocity * PERIOD, limited.position - path[-1])
            path.append(limited.position)
            notices.add(notice)
    assert_within_limits(arm, np.array(path), PERIOD)
    assert_in_box(arm, path, box)
    assert "" not in notices
    assert any("workspace box" in notice for notice in notices) == (box is BOX)


def test_a_reference_within_limits_passes_untouched():
    arm = Arm.load()
    wanted = command(arm.home + 0.01)
    assert Limits(arm, BOX, PERIOD).step(wanted) == (wanted, "")


@pytest.mark.parametrize(
    ("point", "corner", "axis", "joint", "direction"),
    [("elbow", 0, 0, 1, -1), ("wrist", 1, 0, 5, 0), ("tool", 0, 2, 1, 1)],
)
def test_each_point_stops_at_the_wall_and_is_named(point, corner, axis, joint, direction):
    arm, row = Arm.load(), ("elbow", "wrist", "tool").index(point)
    kinematics, corners = Kinematics(arm), [[-2.0] * 3, [2.0] * 3]
    # Folding the wrist in while the elbow opens makes the wrist, not the tool, the farthest point.
    step = 0.02 * (direction * np.eye(7)[joint] if direction else np.array([0, 0, 0, 1, 0, -2, 0]))
    wall = kinematics.points(arm.home + 10 * step)[row, axis]
    corners[corner][axis] = wall
    limits = Limits(arm, Workspace(lower=corners[0], upper=corners[1]), PERIOD)
    for _ in range(15):
        _, notice = limits.step(command(limits.reference + step))
    assert f"the {point} at {'xyz'[axis]} =" in notice
    assert kinematics.points(limits.reference)[row, axis] == pytest.approx(wall, abs=1e-3)


def test_an_arm_outside_the_box_may_come_back_but_not_go_farther():
    arm = Arm.load()
    limits = Limits(arm, Workspace(lower=(-1, -1, 0.3), upper=(1, 1, 1)), PERIOD)
    assert "the tool at z = 0.2" in limits.outside(arm.home)
    down = 0.02 * np.eye(7)[1]
    np.testing.assert_array_equal(limits.step(command(arm.home + down))[0].position, arm.home)
    assert limits.step(command(arm.home - down))[1] == ""
