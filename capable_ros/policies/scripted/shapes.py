"""Shapes as clouds of points, and the map of heights that answers every question of clearance."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.types import Array

FINE, COARSE = 0.006, 0.02  # m: the cells for fitting a hand or an object, and for travelling
_SPACING = 0.012  # m between the points on a surface, at most
_VOXEL = 0.004  # m: points closer than this are merged
_EXTENT = 0.9  # m from the world's origin to the edge of a map


def surface_points(model: Any, body: int) -> Array:
    """Points (n, 3) on the boxes around a body's colliding geoms, in the body's frame."""
    solid = (model.geom_contype | model.geom_conaffinity).astype(bool)
    clouds, rotation = [np.empty((0, 3))], np.zeros(9)
    for geom in np.flatnonzero(solid & (model.geom_bodyid == body)):
        centre, half = np.split(model.geom_aabb[geom], 2)
        box = lattice(half, _SPACING)
        faces = box[np.isclose(np.abs(box), half).any(axis=1)]
        mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
        clouds.append(model.geom_pos[geom] + (centre + faces) @ rotation.reshape(3, 3).T)
    return thinned(np.vstack(clouds), _VOXEL)


def lattice(half: Array | tuple[float, float, float], spacing: float) -> Array:
    """Points (n, 3) that fill a box about the origin, its corners included."""
    axes = [np.linspace(-h, h, int(np.ceil(2 * h / spacing)) + 1) for h in half]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def thinned(points: Array, voxel: float) -> Array:
    """One point of each voxel."""
    keys = np.round(points / voxel) @ (1e8, 1e4, 1.0)
    return points[np.unique(keys, return_index=True)[1]]


def bounds(points: Array) -> tuple[Array, Array]:
    """The centre and the half sizes of the box around `points`."""
    lowest, highest = points.min(axis=0), points.max(axis=0)
    return (lowest + highest) / 2, (highest - lowest) / 2


def top_of(points: Array, thickness: float) -> Array:
    return points[points[:, 2] > points[:, 2].max() - thickness]


def heading(vector: Array) -> float:
    """The angle of a vector about the vertical."""
    return float(np.arctan2(vector[1], vector[0]))


class HeightMap:
    """The scene from above. What lies under an overhang cannot be reached, as for a hand."""

    def __init__(self, points: Array, floor: float, cell: float) -> None:
        self._cell, self._side = cell, int(2 * _EXTENT / cell)
        self._heights = np.full(self._side**2, floor)
        np.maximum.at(self._heights, self._cells(points), points[:, 2])

    def lift(self, points: Array) -> Array:
        """How far each shape (..., n, 3) must rise to clear the scene; negative if it has room."""
        return (self._heights[self._cells(points)] - points[..., 2]).max(axis=-1)

    def _cells(self, points: Array) -> NDArray[np.intp]:
        row, column = (
            ((points[..., axis] + _EXTENT) / self._cell).astype(np.intp).clip(0, self._side - 1)
            for axis in (0, 1)
        )
        return row * self._side + column
