"""What the paper's networks read. A step is one flat row, and every input is cut from rows.

A row is the tick's `present` values, followed by its `outcome`, which is known one tick later.
Before an episode's first step the rows are zero. Functions take any number of leading axes.
"""

import numpy as np
import pinocchio as pin

from capable_ros.networks.runtime import Floats
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import LATENT_SIZE, Action, Snapshot, Transition

WINDOW = 16  # steps that the encoder reads
RECENT = 8  # steps in the observation
ARM = 6  # values of an action that move the arm
BOUND = 0.1  # of the residual, in the action's units
EMBEDDING_SIZE = 32  # of one joint's history: the paper's c

_SIZES = (3, 3, 2, DOF, DOF, ARM, 1, 1, 1, 6 * DOF, ARM, 6, DOF)
STEP_SIZE = sum(_SIZES)
_FIELDS = np.split(np.arange(STEP_SIZE), np.cumsum(_SIZES)[:-1])
POSITION, ORIENTATION, FINGERS, Q, DQ, PROPOSED, GRIPPER, PHASE, PROGRESS, JACOBIAN = _FIELDS[:-3]
EXECUTED, TOOL_STEP, JOINT_STEP = _FIELDS[-3:]
PRESENT_SIZE = int(EXECUTED[0])
COLUMNS = JACOBIAN.reshape(DOF, 6)  # each joint's column of the Jacobian

# A row indexed by one of these gives (7, 28) tokens or (7, 14) queries.
TOKEN = np.array(
    [
        np.r_[Q[i], DQ[i], JOINT_STEP[i], COLUMNS[i], PROPOSED, EXECUTED, TOOL_STEP, PHASE]
        for i in range(DOF)
    ]
)
QUERY = np.array([np.r_[Q[i], DQ[i], COLUMNS[i], PROPOSED] for i in range(DOF)])
TOKEN_SIZE, QUERY_SIZE = TOKEN.shape[1], QUERY.shape[1]
QUERY_COLUMN = slice(2, 8)  # where a query holds its column of the Jacobian

MOTION = slice(EXECUTED[0], TOOL_STEP[-1] + 1)  # what the observation keeps of a past step
OBSERVED_MOTION = slice(JACOBIAN[0], JACOBIAN[0] + RECENT * (ARM + 6))
OBSERVATION_SIZE = PRESENT_SIZE + RECENT * (ARM + 6)

# What the exported graphs take.
ENCODER_INPUTS = {"past": [WINDOW, STEP_SIZE], "now": [PRESENT_SIZE]}
ACTOR_INPUTS = {"observation": [OBSERVATION_SIZE], "latent": [LATENT_SIZE]}

_POINTING_DOWN = np.diag([1.0, -1.0, -1.0])


def present(snapshot: Snapshot, action: Action) -> Floats:
    # Measured from the identity, a tool that points down would sit on the rotation vector's seam.
    orientation = pin.log3(snapshot.rotation @ _POINTING_DOWN)
    arm = (snapshot.position, orientation, snapshot.fingers, snapshot.q, snapshot.dq)
    clock = (action.phase, snapshot.progress)
    values = (*arm, action.proposed, clock, snapshot.jacobian.T.ravel())
    return np.concatenate(values, dtype=np.float32)


def outcome(transition: Transition) -> Floats:
    values = (transition.action.executed[:ARM], transition.tool_step, transition.realised)
    return np.concatenate(values, dtype=np.float32)


def observation(motion: Floats, now: Floats) -> Floats:
    """The (169,) observation, from the (8, 12) MOTION of the last steps and the present."""
    split = OBSERVED_MOTION.start
    parts = (now[..., :split], motion.reshape(*now.shape[:-1], -1), now[..., split:PRESENT_SIZE])
    return np.concatenate(parts, axis=-1)
