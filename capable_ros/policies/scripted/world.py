"""A task's scene as the skills see it: things, regions and mechanisms, by LIBERO's names."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from capable_ros.policies.base import Observation
from capable_ros.policies.scripted.shapes import HeightMap, surface_points
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import Array
from capable_ros.sim.scene import load_scene
from capable_ros.sim.state import SceneState
from capable_ros.sim.tasks import Task


@dataclass(frozen=True)
class Thing:
    body: int
    centre: Array  # (3,) of mass
    rotation: Array  # (3, 3)
    points: Array  # (n, 3) on its surface


@dataclass(frozen=True)
class Region:
    """A box. The region of a thing is its origin, with no size."""

    centre: Array  # (3,)
    rotation: Array  # (3, 3)
    half: Array  # (3,)


@dataclass(frozen=True)
class Mechanism:
    """A drawer, a door or a knob."""

    part: Thing
    slides: bool
    anchor: Array  # (3,)
    axis: Array  # (3,) along or about which it opens
    travel: float  # m or rad from shut
    span: float  # the travel when fully open


class World:
    def __init__(self, task: Task) -> None:
        self.task = task
        self._scene = load_scene(task)
        self._model = model = self._scene.model
        self._data: Any = mujoco.MjData(model)
        self._roots: dict[str, int] = self._scene.problem.obj_body_id
        self.goals = self._scene.goals
        self.base = self._scene.base_position
        bodies = np.flatnonzero(np.isin(model.body_rootid, list(self._roots.values())))
        shapes = {body: surface_points(model, int(body)) for body in bodies.tolist()}
        self._shapes = {body: points for body, points in shapes.items() if len(points)}
        self._points: dict[int, Array] = {}
        self.floor = 0.0
        self.agenda: list[tuple[list[str], bool]] = []  # each goal and whether it is met

    def update(self, state: SceneState) -> None:
        data = self._data
        self._scene.pose(state, data)
        self._points = {
            body: points @ data.xmat[body].reshape(3, 3).T + data.xpos[body]
            for body, points in self._shapes.items()
        }
        # The unmet come first, and whatever is to be closed is filled before that.
        goals = zip(self.goals, state.satisfied, strict=True)
        self.agenda = sorted(goals, key=lambda entry: (entry[1], entry[0][0] == "close"))
        # Most things stand on the table.
        lowest = sorted(points[:, 2].min() for points in self._points.values())
        self.floor = float(lowest[len(lowest) // 3])

    def heights(self, cell: float, without: Thing | None = None) -> HeightMap:
        skipped = without.body if without else None
        others = [points for body, points in self._points.items() if body != skipped]
        return HeightMap(np.vstack(others), self.floor, cell)

    def thing(self, name: str) -> Thing:
        return self._thing(self._roots[name])

    def region(self, name: str) -> Region:
        if name in self._roots:
            return Region(self._data.xpos[self._roots[name]].copy(), np.eye(3), np.zeros(3))
        site = self._data.site(name)
        return Region(site.xpos.copy(), site.xmat.reshape(3, 3).copy(), self._model.site(name).size)

    def mechanism(self, name: str) -> Mechanism | None:
        """The joint that moves a region, or the one in a fixture."""
        model, data = self._model, self._data
        if name in self._roots:
            owned = model.body_rootid[model.jnt_bodyid] == self._roots[name]
        else:
            owned = model.jnt_bodyid == model.site(name).bodyid[0]
        joints = np.flatnonzero(owned & (model.jnt_type != mujoco.mjtJoint.mjJNT_FREE))
        if not joints.size:
            return None
        joint = joints[0]
        limit = max(model.jnt_range[joint], key=abs)
        return Mechanism(
            part=self._thing(int(model.jnt_bodyid[joint])),
            slides=model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE,
            anchor=data.xanchor[joint].copy(),
            axis=np.sign(limit) * data.xaxis[joint],
            travel=np.sign(limit) * data.qpos[model.jnt_qposadr[joint]],
            span=abs(limit),
        )

    def _thing(self, body: int) -> Thing:
        rotation = self._data.xmat[body].reshape(3, 3).copy()
        return Thing(body, self._data.xipos[body].copy(), rotation, self._points[body])


def observed_world(observation: Observation, known: World | None) -> World:
    """The world as it stands in `observation`. `known` is reused if it is the same task's."""
    state = observation.scene
    if state is None:
        raise UserError("a stand-in policy reads the simulator's state, so it needs driver sim.")
    world = known if known and known.task == state.start.task else World(state.start.task)
    world.update(state)
    return world
