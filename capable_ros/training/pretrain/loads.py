"""What the world does to a healthy arm: contact and payload, for a batch of arms."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from capable_ros.control.servo_model import TIMESTEP
from capable_ros.robot.joints import DOF
from capable_ros.robot.types import Array
from capable_ros.training.pretrain.draws import spread

_CONTACT_CHANCE, _PAYLOAD_CHANCE = 0.025, 0.01  # in a tick
_DAMPING_RATIO = 0.25


class Loads:
    """A contact is six springs that each slip past a force: along the normal, and across it.

    That covers pressing on a table, sliding along it, pushing a drawer and holding a fixed handle.
    """

    def __init__(self, random: Generator, stiffness: Array) -> None:
        """`stiffness` (n,) is each arm's, relative to the nominal one."""
        count = len(stiffness)
        self._random, self._heaviest = random, 25.0 * np.minimum(1.0, 3 * stiffness)
        self._touches = random.random(count) < 0.7
        self._weight = np.zeros(count)  # N
        self._remaining = np.zeros(count, dtype=int)  # ticks of contact
        self._point = np.zeros(count, dtype=int)  # elbow, wrist or tool
        self._axes = np.zeros((count, 6, 6))  # from the point's twist to the springs' speeds
        self._frequency, self._slip = np.ones((count, 1)), np.zeros((count, 6))
        self._holds, self._roughness = np.zeros(count), np.zeros((count, 6))
        self._stretch, self._force = np.zeros((count, 6)), np.zeros((count, 6))

    def begin_tick(self, jacobians: Array, dq: Array, mobility: Array) -> None:
        """`jacobians` (n, 3, 6, 7) are those of elbow, wrist and tool; `mobility` is M⁻¹."""
        random, count = self._random, len(dq)
        changed = random.random(count) < _PAYLOAD_CHANCE
        self._weight[changed] = (self._heaviest * random.random(count) ** 3)[changed]
        self._remaining -= 1
        free = self._remaining <= 0
        self._axes[free], self._stretch[free], self._force[free] = 0.0, 0.0, 0.0
        for arm in np.flatnonzero(free & self._touches & (random.random(count) < _CONTACT_CHANCE)):
            self._touch(int(arm), jacobians[arm] @ dq[arm])
        self._gravity = -self._weight[:, None] * jacobians[:, 2, 2]
        self._rows = self._axes @ jacobians[np.arange(count), self._point]
        mass = 1.0 / (((self._rows @ mobility) * self._rows).sum(axis=2) + 1e-2)
        self._spring = mass * self._frequency**2
        self._dashpot = mass * self._frequency * (2 * _DAMPING_RATIO)
        self._upper = self._slip + self._roughness * np.abs(self._force[:, :1])
        self._lower = -self._upper
        self._lower[:, 0] *= self._holds
        self._longest, self._shortest = self._upper / self._spring, self._lower / self._spring
        self._shortest[self._holds == 0, 0] = -np.inf  # a surface can be left

    def __call__(self, dq: Array) -> Array:
        speed = np.einsum("nij,nj->ni", self._rows, dq)
        self._stretch = (self._stretch + TIMESTEP * speed).clip(self._shortest, self._longest)
        self._force = (self._spring * self._stretch + self._dashpot * speed).clip(
            self._lower, self._upper
        )
        return self._gravity - np.einsum("nij,ni->nj", self._rows, self._force).reshape(-1, DOF)

    def _touch(self, arm: int, twists: Array) -> None:
        random = self._random
        self._point[arm] = point = random.choice(3, p=[0.05, 0.1, 0.85])
        heading = twists[point, :3] / (np.linalg.norm(twists[point, :3]) + 1e-9)
        normal = random.choice([heading + random.normal(0.0, 0.5, 3), [0.0, 0.0, -1.0]])
        frame = Rotation.align_vectors([[1.0, 0.0, 0.0]], [normal])[0].as_matrix()
        lever = random.normal(0.0, spread(random, 0.01, 0.07), 3)
        self._axes[arm] = np.kron(np.eye(2), frame)
        self._axes[arm, :3, 3:] = np.cross(lever, frame)
        self._remaining[arm] = int(spread(random, 4, 100))
        self._frequency[arm] = spread(random, 30, 200)
        self._holds[arm] = holds = point == 2 and random.random() < 0.35
        # A grasp gives way at some force on each axis; a drawer or a knob gives easily on one.
        grip = random.lognormal(0.0, 1.0, 6) * np.repeat(
            [spread(random, 10, 200), spread(random, 0.3, 8)], 3
        )
        self._slip[arm] = grip * holds
        self._slip[arm, 0] = spread(random, 5, 3000)
        self._roughness[arm] = np.array([0, 1, 1, 0.02, 0.02, 0.02]) * spread(random, 0.1, 2.0)
