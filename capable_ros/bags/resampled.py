"""Ticks from any stack's bag: its states and commands, resampled and passed through History."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from capable_ros.bags.bag import Bag
from capable_ros.bags.clock import align, pace
from capable_ros.bags.joint_messages import NS
from capable_ros.bags.joint_topics import Choice, JointTopic, find_topics
from capable_ros.bags.progress import Progress
from capable_ros.bags.samples import read_samples
from capable_ros.bags.series import GAP_RANGE, UNKNOWN, Series
from capable_ros.bags.ticks import BagTick, Ticks
from capable_ros.bags.trajectories import reference
from capable_ros.control.history import History
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.settings import Config
from capable_ros.robot.types import GRIPPER_KEEP, Action, ArmState, Array, JointCommand

_BEYOND_LIMITS = 0.5  # rad, by which a joint's usual angle must miss a Franka's range to be refused
_FAR = 0.3  # rad between a command and its joint, which no servo's lag explains
_FASTEST = 4.0  # times real time, past which a tick would span too much of the motion
_LEAP = 2.0  # times the velocity limit: a reset or a splice, not a motion


def resampled_ticks(bag: Bag, choice: Choice, config: Config, progress: Progress) -> Ticks:
    state, command = find_topics(bag, choice)
    joints = state.readings[0].names
    arm = Arm.load("fr3" if "fr3" in joints[0] else "panda")
    seconds = config.get(ActionSpace).period
    origin, period = state.first_time, round(seconds * NS)

    advance = progress.task(f"reading {bag.path.name}", bag.count([state.name, command.name]))
    states, commands = read_samples(bag, [state, command], origin, period, advance)
    _check_is_franka(bag.path, state, states.positions, arm)
    if (speed := pace(states)) > _FASTEST:
        raise UserError(
            f"{bag.path} was not recorded in real time: the stamps on {state.name} run "
            f"{speed:.3g} times as fast as the bag's clock.\n"
            "Record it with --use-sim-time, or write each message at the time of its stamp."
        )
    state_timing, command_timing = align(states, commands, period)
    if not len(command_timing.kept):
        raise _no_overlap(bag.path, state, command)
    measured = Series(state_timing.times, states.positions[state_timing.kept], state_timing.epochs)
    times = measured.ticks(origin, period)
    q, state_stretch = measured.at(times)
    target, command_stretch = reference(commands, command_timing, states, measured).at(times)

    realised = np.diff(q, axis=0, prepend=q[:1])
    commanded = np.diff(target, axis=0, prepend=target[:1])
    unbroken = np.diff(state_stretch, prepend=UNKNOWN) == 0
    covered = unbroken & (command_stretch != UNKNOWN) & (np.diff(command_stretch, prepend=-1) == 0)
    if not covered.any():
        raise _no_overlap(bag.path, state, command)
    _check_are_positions(bag.path, command, (target - q)[covered])
    leap = _LEAP * arm.velocity * seconds
    moved = unbroken & (np.abs(realised) <= leap).all(axis=1)
    trusted = covered & moved & (np.abs(commanded) <= leap).all(axis=1)
    # Differences serve for velocities, so that a bag without any gives the same result.
    dq = np.where(moved[:, None], realised / seconds, 0.0)

    jumps = int(state_timing.epochs[-1])
    start = min(states.recorded[0], commands.recorded[0]) if jumps else bag.start
    elapsed = (times - start) / NS

    counts = {
        "Backward jumps of the clock, after which time here carries on": jumps,
        "Gaps in the joint states": int((~unbroken).sum()) - 1 - jumps,
        "Ticks left out for want of a command": _inner(unbroken & ~covered),
        "Ticks left out for a step that no arm can make": int((covered & ~trusted).sum()),
    }
    notes = [f"{what}: {count}." for what, count in counts.items() if count > 0]
    if not command.prefixes:
        notes.append(f"{command.name} names no joints, and was read as joint1..joint7 in order.")
    about_the_bag = len(notes)

    def read() -> Iterator[BagTick]:
        history, idle, fingers = History(arm, seconds), Action.idle(), np.zeros(2)
        history.reset(episode=0, length=len(times))
        velocity, frozen = commanded / seconds, 0
        for k, time in enumerate(elapsed.tolist()):
            last = JointCommand(target[k], velocity[k], GRIPPER_KEEP) if trusted[k] else None
            snapshot = history.step(ArmState(q[k], dq[k], fingers), None, last)
            frozen += last is not None and not snapshot.last.trusted
            yield BagTick(time, snapshot, idle)
        what = "Ticks left out because the whole reading stood still under a command"
        notes[about_the_bag:] = [f"{what}: {frozen}."] if frozen else []

    topics = {"state": state.name, "command": command.name}
    return Ticks(read, len(times), arm, config, joints, topics, notes)


def _inner(missing: np.ndarray) -> int:
    """Counts all but the ticks at either end: two topics never start or stop at quite one time."""
    return int(missing[3:-3].sum())


def _no_overlap(path: Path, state: JointTopic, command: JointTopic) -> UserError:
    return UserError(
        f"{path} has no tick with both joint states ({state.name}) and commands ({command.name}). "
        f"They must overlap in time, with messages at most {GAP_RANGE[1] / NS:g} s apart."
    )


def _check_is_franka(path: Path, state: JointTopic, positions: Array, arm: Arm) -> None:
    usual = np.median(positions, axis=0)
    beyond = np.maximum(arm.lower - usual, usual - arm.upper)
    if beyond.max() > _BEYOND_LIMITS:
        joint = int(beyond.argmax())
        raise UserError(
            f"{path} seems to be of another robot, or not in radians: on {state.name}, "
            f"{JOINTS[joint]} is near {usual[joint]:.2f}, and a Franka's stays between "
            f"{arm.lower[joint]:.2f} and {arm.upper[joint]:.2f}."
        )


def _check_are_positions(path: Path, command: JointTopic, errors: Array) -> None:
    # One joint may be far off because it was stuck all along.
    far = np.quantile(np.abs(errors), 0.1, axis=0) > _FAR
    if far.sum() > 1:
        names = ", ".join(JOINTS[joint] for joint in range(DOF) if far[joint])
        raise UserError(
            f"{path}: {command.name} does not hold this arm's position commands: it stays over "
            f"{_FAR} rad from the measured {names}.\nVelocities, torques, poses and arrays in "
            "another order cannot be evaluated. Choose another --command-topic."
        )
