"""Random arms, faults and motions. They are wider than any one set-up, on purpose."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from capable_ros.control.servo_model import Servos, nominal_servos, trial_step
from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.types import Array

HELD_OUT = JOINTS.index("joint3")
FAULTED = tuple(joint for joint in range(DOF) if joint != HELD_OUT)
FAMILIES = {
    "lock": 0.36,
    "softlock": 0.18,
    "range": 0.19,
    "damping": 0.09,
    "friction": 0.09,
    "authority": 0.09,
}
MAX_DELAY = 4  # ticks
_OTHER_POSES = [[0, -0.78, 0, -2.36, 0, 1.57, 0.78], [0, 0.4, 0, -1.8, 0, 2.2, 0.78]]


def spread(random: Generator, low: float, high: float) -> float:
    """Uniform in the logarithm."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


@dataclass(frozen=True)
class Rig:
    """A healthy arm, with its driver and sensors."""

    servos: Servos  # (7,)
    mass: float  # kg at each of elbow, wrist and tool
    delay: float  # ticks from a command to the servo
    noise: float  # rad
    resolution: float  # rad
    jitter: float  # s by which a sample may be late
    soft: bool


def draw_rig(random: Generator, arm: Arm) -> Rig:
    kind = random.choice(["ideal", "stiff", "soft"], p=[0.4, 0.27, 0.33])
    ideal, servos = kind == "ideal", nominal_servos(arm)

    def varied(deviation: float) -> Array:
        return random.lognormal(0.0, deviation, DOF)

    scale = spread(
        random, *{"ideal": (0.6, 1.6), "stiff": (0.15, 1.3), "soft": (0.003, 0.15)}[kind]
    )
    wrist = 1.0 if ideal else spread(random, 0.12, 1.3)
    servos["stiffness"] *= scale * wrist ** np.array([0, 0, 0, 0, 0.5, 0.75, 1]) * varied(0.15)
    servos["inertia"] = spread(random, *((0.1, 2.5) if ideal else (0.03, 0.6))) * varied(0.5)
    servos["torque"][4] = random.choice([12.0, 80.0]) if ideal else 12.0  # LIBERO's is the larger
    mass = random.uniform(0.7, 3.5)
    moved = servos["inertia"] + mass * np.array([0.6, 0.7, 0.5, 0.35, 0.02, 0.02, 0.0])
    ratio = spread(random, *((0.6, 1.3) if ideal else (0.25, 1.5))) * varied(0.2)
    servos["damping"] = 2 * ratio * np.sqrt(servos["stiffness"] * moved)
    servos["feedforward"] = float(ideal or random.random() < (0.2 if kind == "soft" else 0.6))
    servos["friction"] = spread(random, *((0.03, 0.3) if ideal else (0.1, 1.0))) * varied(0.45)
    servos["drag"] = random.uniform(0.0, 0.8, DOF)
    if kind == "soft":
        # Nobody runs an arm whose joints stick over more than a few degrees.
        servos["friction"] = np.minimum(servos["friction"], 0.06 * servos["stiffness"])
    clean = random.random() < (0.7 if ideal else 0.15)
    return Rig(
        servos,
        mass,
        delay=0.0 if ideal else (MAX_DELAY - 0.01) * random.random() ** 1.5,
        noise=1e-8 if clean else spread(random, 1e-6, 3e-4),
        resolution=spread(random, 1e-6, 2e-4) if not clean and random.random() < 0.3 else 1e-12,
        jitter=0.0 if ideal else spread(random, 3e-4, 0.04),
        soft=kind == "soft",
    )


def draw_pose(random: Generator, arm: Arm) -> Array:
    middle = random.choice(np.vstack([arm.home, _OTHER_POSES]))
    return (middle + random.normal(0.0, spread(random, 0.02, 0.8), DOF)).clip(
        arm.lower + 0.3, arm.upper - 0.3
    )


def draw_faults(
    random: Generator, servos: Servos, ticks: int, open_loop: bool = False
) -> dict[Fault, int]:
    """Faults, each with the tick of its release.

    Without a controller to probe it, a fault shows best at its onset: there, faults are more
    and shorter.
    """
    chance, at_start, longest = (0.3, 0.15, ticks // 2) if open_loop else (0.14, 0.45, 2 * ticks)
    faults = {}
    for joint in FAULTED:
        # Independently: clearing six joints must cast no suspicion on the seventh.
        if random.random() >= chance:
            continue
        servo, family = servos[joint], str(random.choice(list(FAMILIES), p=list(FAMILIES.values())))
        strength = min(servo["stiffness"] * trial_step(servos)[joint], servo["torque"])
        severity = {
            "damping": servo["stiffness"] * spread(random, 0.01, 3.0),
            "friction": strength * spread(random, 0.1, 2.5),
            "authority": spread(random, 0.002, 0.5),
            "range": 2 * spread(random, 0.01, 0.3) / (servo["upper"] - servo["lower"]),
        }.get(family, 0.0)
        onset = 0 if random.random() < at_start else int(random.integers(ticks - 20))
        faults[Fault(family, joint, severity, onset)] = onset + int(random.integers(15, longest))
    return faults


def draw_false_beliefs(random: Generator, ticks: int) -> Array:
    """(ticks, 7, 2) a cap on the estimate, so that the encoder learns to take a mistake back."""
    cap = np.ones((ticks, DOF, 2))
    for _ in range(random.poisson(0.8)):
        start, level = random.integers(ticks), random.choice([0.0, random.random()])
        directions = [[0], [1], [0, 1], [0, 1]][random.integers(4)]
        cap[start : start + random.integers(5, 50), random.choice(FAULTED), directions] = level
    return cap


def draw_steps(random: Generator, ticks: int, axes: int, fastest: float, reach: float) -> Array:
    """(ticks, axes) steps of a wander that pauses, and turns back beyond `reach`."""
    steps, offset, step = np.zeros((ticks, axes)), np.zeros(axes), np.zeros(axes)
    pace, smoothing = spread(random, 0.15, 1.0) * fastest, random.uniform(0.25, 0.9)
    tremor = random.normal(0.0, spread(random, 0.005, 0.3), (ticks, axes))
    aim, until = step, 0
    for tick in range(ticks):
        if tick >= until:
            rests = random.random() < 0.14
            until = tick + int(spread(random, 4, 200 if rests else 40))
            direction = (random.normal(size=axes) - offset / reach) * (random.random(axes) < 0.8)
            aim = direction.clip(-1.5, 1.5) * pace * spread(random, 0.1, 1.0) * (not rests)
        step = step + smoothing * (aim + np.abs(aim).max() * tremor[tick] - step)
        steps[tick] = step
        offset += step
    return steps


def draw_joint_path(random: Generator, ticks: int, period: float) -> Array:
    """(ticks, 7) offsets that another stack might command, whatever the arm makes of them."""
    if random.random() < 0.5:
        path = draw_steps(random, ticks, DOF, fastest=0.05, reach=0.3).cumsum(axis=0)
    else:
        count = random.choice([1, DOF])
        time = period * np.arange(1, ticks + 1)[:, None]
        frequency = spread(random, 0.1, 0.9) * random.lognormal(0.0, 0.3, count)
        phase = random.uniform(0, 2 * np.pi, count) * (random.random() < 0.6)
        size = (
            spread(random, 0.03, 0.35)
            * random.uniform(0.5, 1.0, DOF)
            * random.choice([-1, 1], count)
        )
        path = size * (np.sin(2 * np.pi * frequency * time + phase) - np.sin(phase))
    return path * (random.random(DOF) < random.choice([1.0, 1.0, 0.6]))
