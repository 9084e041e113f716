"""Puts resting objects to sleep while nothing is near them.

Most of a LIBERO step goes into the contacts of objects that only lie there, and the MuJoCo release
that LIBERO needs has no sleeping of its own. A sleeping body collides with nothing and has its
weight carried, so it stays exactly where it was.
"""

import itertools
from typing import Any

import mujoco
import numpy as np

from capable_ros.robot.types import Array

REST_SPEED = 2e-3  # m/s or rad/s, on each degree of freedom
REST_TICKS = 2
# A body wakes whatever it could reach within a tick at these speeds, m/s.
ARM_SPEED, PUSHED_SPEED = 0.8, 0.3
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


class Sleep:
    def __init__(self, model: Any, data: Any) -> None:
        self._model, self._data = model, data
        solid = (model.body_contype | model.body_conaffinity).astype(bool)
        arm = model.body_rootid == model.body("robot0_link0").rootid
        moving = solid & (model.body_weldid != 0)
        # A part without a joint of its own could not stop its parent from moving it.
        self._objects = np.flatnonzero(moving & ~arm & (model.body_dofnum > 0))
        self._bodies = np.concatenate([self._objects, np.flatnonzero(moving & arm)])
        self._owns = model.dof_bodyid == self._objects[:, None]  # (objects, dofs)
        self._contype = model.body_contype[self._objects]
        self._conaffinity = model.body_conaffinity[self._objects]
        boxes = np.array([_bounding_box(model, body) for body in self._bodies])
        self._centres, self._halves = boxes[:, 0, :, None], boxes[:, 1, :, None]
        self.reset()

    def reset(self) -> None:
        """For a scene that has just loaded a start, with everything awake."""
        self._rested = np.zeros(len(self._objects), dtype=int)
        self._asleep = np.zeros(len(self._objects), dtype=bool)
        self.asleep: frozenset[int] = frozenset()  # body ids

    def step(self, period: float) -> None:
        """Decides who sleeps through the next tick."""
        data, count = self._data, len(self._objects)
        speed = (self._owns * np.abs(data.qvel)).max(axis=1)
        self._rested = (self._rested + 1) * (speed < REST_SPEED)
        reach = np.full(len(self._bodies), ARM_SPEED * period)
        reach[:count] = (PUSHED_SPEED + np.minimum(speed, 3.0)) * period
        rotations = data.xmat[self._bodies].reshape(-1, 3, 3)
        centres = data.xpos[self._bodies] + (rotations @ self._centres)[..., 0]
        halves = (np.abs(rotations) @ self._halves)[..., 0]
        gaps = (np.abs(centres[:count, None] - centres) - halves[:count, None] - halves).max(axis=2)
        near = gaps < reach  # (objects, bodies)
        awake = near[:, count:].any(axis=1) | (self._rested < REST_TICKS)
        # What is awake may be pushed into its neighbours, or may rest on them.
        while (woken := near[:, :count].dot(awake) & ~awake).any():
            awake |= woken
        if (awake == self._asleep).any():
            self._set_asleep(~awake)

    def _set_asleep(self, asleep: np.ndarray) -> None:
        model, data = self._model, self._data
        self._asleep, self.asleep = asleep, frozenset(self._objects[asleep].tolist())
        model.body_contype[self._objects] = self._contype * ~asleep
        model.body_conaffinity[self._objects] = self._conaffinity * ~asleep
        dofs = self._owns[asleep].any(axis=0)
        data.qvel[dofs] = 0.0
        data.qfrc_applied[:] = data.qfrc_bias * dofs


def _bounding_box(model: Any, body: int) -> tuple[Array, Array]:
    """Centre and half sizes of the body's colliding geoms, in its own frame."""
    solid = (model.geom_contype | model.geom_conaffinity).astype(bool)
    corners, rotation = [], np.zeros(9)
    for geom in np.flatnonzero(solid & (model.geom_bodyid == body)):
        mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
        local = model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:]
        corners.append(model.geom_pos[geom] + local @ rotation.reshape(3, 3).T)
    lowest, highest = np.vstack(corners).min(axis=0), np.vstack(corners).max(axis=0)
    return (lowest + highest) / 2, (highest - lowest) / 2
