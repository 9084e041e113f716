"""The reference that a joint trajectory controller makes of the trajectories that it is sent."""

import numpy as np

from capable_ros.bags.clock import Timing
from capable_ros.bags.joint_messages import NS, Plan
from capable_ros.bags.samples import Integers, Samples
from capable_ros.bags.series import GAP_RANGE, Series
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array

_SPACING = NS // 40
_SETPOINT_WITHIN = 0.1  # s: a lone point that is due so soon is a setpoint, as a servo streams them
_LONGEST_WAIT = 60 * NS  # a start further off than this is by some other clock


def reference(commands: Samples, timing: Timing, states: Samples, measured: Series) -> Series:
    """The commanded positions over time, from a topic of any of the command types."""
    setpoints = Series(timing.times, commands.positions[timing.kept], timing.epochs)
    plans = [commands.plans[index] for index in timing.kept] if commands.plans else []
    lone = all(len(plan.times) == 1 for plan in plans)
    if lone and all(plan.times[0] <= _SETPOINT_WITHIN for plan in plans):
        return setpoints
    followed = _follow(plans, timing, _waits(commands, states)[timing.kept], measured)
    if not lone or np.median(np.diff(timing.times, append=timing.times[-1] + NS)) > GAP_RANGE[1]:
        return followed
    # Some controllers take streamed points at once, whatever their time. The arm shows which.
    arm = measured.at(timing.times)[0]
    return min(followed, setpoints, key=lambda one: np.abs(one.at(timing.times)[0] - arm).mean())


def _waits(commands: Samples, states: Samples) -> Integers:
    """How long after its arrival each trajectory starts, in ns. Its stamp is by the arm's clock."""
    by_time = np.argsort(states.recorded)
    near = by_time[np.searchsorted(states.recorded[by_time], commands.recorded) - 1]
    near = np.where(commands.recorded <= states.recorded[by_time[0]], by_time[0], near)
    latency = np.where(states.stamps[near] > 0, states.recorded[near] - states.stamps[near], 0)
    waits = commands.stamps + latency - commands.recorded
    return np.where((commands.stamps > 0) & (np.abs(waits) < _LONGEST_WAIT), waits, 0)


def _follow(plans: list[Plan], timing: Timing, waits: Integers, measured: Series) -> Series:
    """Each trajectory takes over from the last on arrival, or starts from the arm at rest."""
    arm = measured.at(timing.times)[0]
    replaced = np.append(timing.times[1:], max(measured.times[-1], timing.times[-1]) + 1)
    times, positions = [], []
    moving: tuple[Array, Array] | None = None  # the reference and its velocity, at the takeover
    for index, plan in enumerate(plans):
        arrival, available = timing.times[index], replaced[index] - timing.times[index]
        plan = _from_now(plan, waits[index] / NS, *(moving or (arm[index], np.zeros(DOF))))
        lasts = min(round(max(plan.times[-1], 0.0) * NS), available)
        offsets = np.append(np.arange(0, lasts, _SPACING), lasts)
        path = _evaluate(plan, offsets / NS)
        moving = None
        if lasts == available:
            moving = path[-1], (path[-1] - path[-2]) * NS / (offsets[-1] - offsets[-2])
            offsets, path = offsets[:-1], path[:-1]
        elif available - lasts < GAP_RANGE[0]:
            moving = path[-1], np.zeros(DOF)
        times.append(arrival + offsets)
        positions.append(path)
    epochs = np.repeat(timing.epochs, [len(part) for part in times])
    return Series(np.concatenate(times), np.concatenate(positions), epochs)


def _from_now(plan: Plan, wait: float, position: Array, velocity: Array) -> Plan:
    """`plan` with its times counted from its arrival, and led in from the present reference."""
    times = plan.times + wait
    if times[0] <= 0:
        return Plan(times, plan.positions, plan.velocities)
    velocities = None if plan.velocities is None else np.vstack([velocity, plan.velocities])
    return Plan(np.append(0.0, times), np.vstack([position, plan.positions]), velocities)


def _evaluate(plan: Plan, times: Array) -> Array:
    """Linear between points, or cubic where they have velocities."""
    if len(plan.times) == 1:
        return np.repeat(plan.positions, len(times), axis=0)
    first = np.clip(np.searchsorted(plan.times, times, side="right") - 1, 0, len(plan.times) - 2)
    span = (plan.times[first + 1] - plan.times[first])[:, None]
    s = np.clip((times - plan.times[first])[:, None] / span, 0.0, 1.0)
    start, step = plan.positions[first], plan.positions[first + 1] - plan.positions[first]
    if plan.velocities is None:
        return start + s * step
    leaving, arriving = plan.velocities[first] * span, plan.velocities[first + 1] * span
    return start + s * s * (3 - 2 * s) * step + s * (1 - s) * ((1 - s) * leaving - s * arriving)
