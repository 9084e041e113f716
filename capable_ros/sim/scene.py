"""One LIBERO task: its MuJoCo model, start states and success predicates."""

from functools import lru_cache, partial
from typing import Any

import mujoco
import numpy as np

from capable_ros.robot.types import Array
from capable_ros.sim import upstream
from capable_ros.sim.mjcf import ARM_JOINTS, FINGER_JOINTS, edit_scene
from capable_ros.sim.sleep import Sleep
from capable_ros.sim.starts import StartSampler
from capable_ros.sim.state import SceneState, Start
from capable_ros.sim.tasks import Task

# The arrays of MuJoCo's model that an episode may edit.
_EDITED = (
    *("dof_damping", "dof_frictionloss", "dof_solref", "dof_solimp"),
    *("jnt_range", "jnt_solref", "jnt_solimp"),
    *("actuator_gainprm", "actuator_biasprm", "actuator_forcerange"),
    *("body_contype", "body_conaffinity"),
)


class Scene:
    def __init__(self, task: Task, *, servo: bool = True, visuals: bool = False) -> None:
        self.task = task
        self.instruction = upstream.instruction(task)
        edit = partial(edit_scene, servo=servo, visuals=visuals)
        self.env: Any = upstream.make_env(task, edit, hard_reset=False)
        self.problem: Any = self.env.env
        self.model: Any = self.env.sim.model._model
        self.data: Any = self.env.sim.data._data
        self.goals: list[list[str]] = self.problem.parsed_problem["goal_state"]
        self.base_position: Array = self.data.body("robot0_link0").xpos.copy()
        self.joints = np.array([self.model.joint(name).id for name in ARM_JOINTS])
        self.qpos = self.model.jnt_qposadr[self.joints]
        self.dofs = self.model.jnt_dofadr[self.joints]
        self.finger_qpos = np.array([self.model.joint(n).qposadr[0] for n in FINGER_JOINTS])
        self._fixtures = [
            self.model.body(fixture.root_body).id for fixture in self.problem.fixtures_dict.values()
        ]
        self._pristine = {name: getattr(self.model, name).copy() for name in _EDITED}
        links = [self.model.body(f"robot0_link{number}").id for number in range(1, 8)]
        self._is_link = np.isin(self.model.geom_bodyid, links)
        self._verdicts: dict[tuple[str, ...], bool] = {}
        self.sleep = Sleep(self.model, self.data)
        self._starts = StartSampler(task, self.env, self.qpos, self._fixture_poses)

    def load(self, start: Start) -> None:
        """Puts the scene into `start`, whatever ran before."""
        for name, values in self._pristine.items():
            getattr(self.model, name)[:] = values
        state, fixtures = self._starts.get(start)
        self._place_fixtures(fixtures)
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:], self.data.qvel[:] = np.split(state[1:], [self.model.nq])
        mujoco.mj_forward(self.model, self.data)
        self.sleep.reset()

    def holds(self, goal: list[str]) -> bool:
        """LIBERO's verdict on one of `goals`."""
        # A sleeping object has lost the contacts that a predicate may ask for, and has not moved.
        if self.problem.obj_body_id.get(goal[1]) not in self.sleep.asleep:
            self._verdicts[tuple(goal)] = bool(self.problem._eval_predicate(goal))
        return self._verdicts[tuple(goal)]

    def arm_touches_scene(self) -> bool:
        """Whether a link of the arm, as opposed to its hand, is in contact with anything else."""
        links = self._is_link[self.data.contact.geom]
        return bool((links[:, 0] != links[:, 1]).any())

    def state(self, start: Start, satisfied: tuple[bool, ...]) -> SceneState:
        return SceneState(start, self.data.qpos.copy(), self._fixture_poses(), satisfied)

    def pose(self, state: SceneState, data: Any) -> None:
        """Fills the caller's own MjData with the poses of `state`'s bodies, geoms and sites."""
        self._place_fixtures(state.fixtures)
        data.qpos[:] = state.qpos
        mujoco.mj_kinematics(self.model, data)

    def _fixture_poses(self) -> Array:
        return np.hstack(
            [self.model.body_pos[self._fixtures], self.model.body_quat[self._fixtures]]
        )

    def _place_fixtures(self, poses: Array) -> None:
        self.model.body_pos[self._fixtures] = poses[:, :3]
        self.model.body_quat[self._fixtures] = poses[:, 3:]


@lru_cache(maxsize=2)
def load_scene(task: Task) -> Scene:
    """The task's scene without visuals, shared within the process."""
    return Scene(task)
