"""What the stages of a tick exchange.

Poses, twists and Jacobians are in the arm's base frame, linear part first. Joint arrays run from
joint1 to joint7. Units are m, rad and s, where a second is one of the policy's: a speed scale
slows the tick and everything with it.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.joints import DOF

Array = NDArray[np.float64]

ACTION_SIZE = 7  # translation 3, rotation vector 3, gripper; each in [-1, 1]
CHUNK = 8  # actions in one inference of the paper's policy
LATENT_SIZE = 64
GRIPPER_OPEN, GRIPPER_KEEP, GRIPPER_CLOSE = -1.0, 0.0, 1.0


@dataclass(frozen=True, slots=True)
class ArmState:
    """What a driver measures."""

    q: Array  # (7,)
    dq: Array  # (7,)
    fingers: Array  # (2,) each finger's distance from the middle, both positive
    overridden: bool = False  # the driver held or limited the arm during the last tick


@dataclass(frozen=True, slots=True)
class Action:
    """One tick's action, in the policy's action space with LIBERO's gripper sign."""

    proposed: Array  # (7,) the frozen policy's
    executed: Array  # (7,) after the residual; equal to `proposed` before that stage
    phase: float = 0.0  # position in the chunk, in [0, 1)
    waiting: bool = False  # the policy had no action ready, and this one holds the arm

    @staticmethod
    def idle() -> Action:
        return Action(np.zeros(ACTION_SIZE), np.zeros(ACTION_SIZE))


@dataclass(frozen=True, slots=True)
class JointCommand:
    """Where the joint reference should be at the end of this tick."""

    position: Array  # (7,)
    velocity: Array  # (7,) the mean over the tick
    gripper: float  # the sign counts: GRIPPER_OPEN, GRIPPER_KEEP or GRIPPER_CLOSE
    notice: str = ""  # why the controller holds the arm, in an operator's words; else empty


@dataclass(frozen=True, slots=True)
class Transition:
    """The tick that led to a snapshot."""

    action: Action
    commanded: Array  # (7,) the step of the reference, before the lock injector
    realised: Array  # (7,) the step of the measured position
    servo_error: Array  # (7,) reference minus measured position, at its end
    tool_step: Array  # (6,) realised change of the tool: translation, rotation vector
    trusted: bool  # False on an episode's first tick, after a gap, or if the driver stepped in


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The arm at the start of one numbered tick. Every later stage reads the same one."""

    episode: int
    tick: int  # from 0 in each episode
    progress: float  # tick / the episode's length, at most 1
    q: Array  # (7,)
    dq: Array  # (7,)
    fingers: Array  # (2,)
    position: Array  # (3,) of the tool
    rotation: Array  # (3, 3) of the tool
    jacobian: Array  # (6, 7) of the tool
    last: Transition


@dataclass(frozen=True, slots=True)
class Estimate:
    """What the arm can still do. The default is a healthy arm."""

    # (7, 2) the share of a commanded step that a joint realises: [negative, positive] direction.
    capability: Array = field(default_factory=lambda: np.ones((DOF, 2)))
    latent: Array = field(default_factory=lambda: np.zeros(LATENT_SIZE))  # (64,) the paper's z
