"""A cheap model of position-controlled joints, for many arms at once.

It defines capability: `oracle` is given `try_steps` of the true fault, and the encoder learns to
predict `try_steps` from motion.
"""

from collections.abc import Callable

import numpy as np

from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array

TIMESTEP = 0.002  # s
TRIAL_STEP, TRIAL_TIME = 0.01, 0.1  # rad and s: the small step that capability is the share of
_IMMOVABLE = 1e12  # kg m²

# One joint, in SI units. `damping` is the servo's and `drag` the joint's own. `feedforward` is the
# share of the reference's velocity that the servo's damping aims for.
_FIELDS = "stiffness damping feedforward torque inertia friction drag lower upper".split()  # noqa: SIM905
SERVO = np.dtype([(name, np.float64) for name in _FIELDS])
Servos = np.ndarray  # of SERVO, with the joints on the last axis


def nominal_servos(arm: Arm) -> Servos:
    """(7,) critically damped joints with the arm's gains and limits."""
    servos = np.zeros(DOF, SERVO)
    for name in ("stiffness", "torque", "lower", "upper"):
        servos[name] = getattr(arm, name)
    servos["inertia"] = arm.torque / 20  # drives are sized for what they move
    servos["damping"] = 2 * np.sqrt(arm.stiffness * servos["inertia"])
    servos["feedforward"], servos["friction"] = 1.0, 0.1
    return servos


def impair(servos: Servos, fault: Fault, angle: float) -> None:
    """Gives one arm's (7,) `servos` a fault that begins with its joint at `angle`."""
    joint = servos[fault.joint]
    if fault.family == "damping":
        joint["drag"] += fault.severity
    elif fault.family == "friction":
        joint["friction"] += fault.severity
    elif fault.family == "authority":
        for name in ("stiffness", "damping", "torque"):
            joint[name] *= fault.severity
    else:  # a lock is a range of zero
        half = fault.severity * (joint["upper"] - joint["lower"]) / 2
        joint["lower"] = max(joint["lower"], angle - half)
        joint["upper"] = min(joint["upper"], angle + half)


class ServoModel:
    """Arms (n, 7) whose gravity is compensated."""

    def __init__(self, q: Array) -> None:
        self.q, self.dq = q.copy(), np.zeros_like(q)
        self._friction = np.zeros_like(q)  # Nm, the torque that it exerts

    def advance(
        self,
        servos: Servos,
        start: Array,
        end: Array,
        duration: float,
        coupling: Array | float = 0.0,
        load: Callable[[Array], Array] | None = None,
    ) -> None:
        """Moves the reference evenly from `start` to `end`.

        `coupling` (n, 7, 7) adds to the joints' inertia. `load` maps velocity to outside torque.
        """
        stiffness, damping, feedforward, torque, inertia, friction, drag, lower, upper = (
            np.ascontiguousarray(servos[name]) for name in _FIELDS
        )
        h, velocity = TIMESTEP, (end - start) / duration
        # Damping is integrated implicitly, so that any amount of it is stable.
        diagonal = inertia + h * (damping + drag) + _IMMOVABLE * (lower >= upper)
        mobility = h * np.linalg.inv(coupling + diagonal[..., None] * np.eye(DOF))
        grip = 0.5 / np.einsum("nii->ni", mobility)
        q, dq = self.q, self.dq
        for substep in range(round(duration / h)):
            error = start + velocity * (h * (substep + 1)) - q - h * dq
            drive = stiffness * error + damping * (feedforward * velocity - dq)
            total = drive.clip(-torque, torque) - drag * dq + self._friction
            dq = dq + np.einsum("nij,nj->ni", mobility, total + load(dq) if load else total)
            # One relaxed step towards the friction that would stop each joint.
            held = (self._friction - grip * dq).clip(-friction, friction)
            dq += np.einsum("nij,nj->ni", mobility, held - self._friction)
            free = q + h * dq
            q = free.clip(lower, upper)
            dq *= q == free
            self._friction = held
        self.q, self.dq = q, dq


def trial_step(healthy: Servos) -> Array:
    """The step to try, in rad. A soft servo needs a larger one to overcome its own friction."""
    return np.maximum(TRIAL_STEP, 4 * healthy["friction"] / healthy["stiffness"])


def try_steps(servos: Servos, healthy: Servos) -> Array:
    """(n, 7) how far each joint follows a small step from rest, relative to the healthy joint."""
    both = np.concatenate([servos, healthy])
    both["lower"], both["upper"] = -np.inf, np.inf  # `capability` adds the limits
    step = np.tile(trial_step(healthy), (2, 1))
    model = ServoModel(np.zeros_like(step))
    model.advance(both, 0 * step, step, TRIAL_TIME / 2)
    model.advance(both, step, step, TRIAL_TIME / 2)
    impaired, able = np.split(model.q, 2)
    return (impaired / able).clip(0.0, 1.0) * (servos["lower"] < servos["upper"])


def capability(share: Array, servos: Servos, healthy: Servos, q: Array) -> Array:
    """(..., 7, 2) from `try_steps`'s `share`, and from the room that a fault leaves at `q`."""
    room = np.stack([q - servos["lower"], servos["upper"] - q], axis=-1) / TRIAL_STEP
    own_limit = np.stack([servos[end] == healthy[end] for end in ("lower", "upper")], axis=-1)
    return np.minimum(share[..., None], np.where(own_limit, 1.0, room.clip(0.0, 1.0)))
