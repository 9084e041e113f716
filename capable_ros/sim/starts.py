"""Start states: LIBERO's 50 official ones, and as many more as wanted from its own sampler."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.types import Array
from capable_ros.sim import upstream
from capable_ros.sim.state import OFFICIAL_STARTS, Start
from capable_ros.sim.tasks import Task

ARM_NOISE = 0.02  # rad: robosuite's default, which the official states carry


class StartSampler:
    def __init__(
        self, task: Task, env: Any, arm_qpos: NDArray[np.intp], fixture_poses: Callable[[], Array]
    ) -> None:
        self._env = env
        self._arm_qpos = arm_qpos
        self._fixture_poses = fixture_poses
        self._official = upstream.official_states(task)
        self._initializers = list(env.env.object_property_initializers)
        self._seed: int | None = None
        self._fixtures: list[Array] = []  # after each reset since seeding
        self._random_state: Any = None

    def get(self, start: Start) -> tuple[Array, Array]:
        """The flat state (time, qpos, qvel) and the fixture poses of `start`."""
        # LIBERO draws from numpy's global generator, which is not ours to disturb.
        outside = np.random.get_state()
        try:
            return (
                self._official_start(start) if start.index < OFFICIAL_STARTS else self._draw(start)
            )
        finally:
            np.random.set_state(outside)

    def _official_start(self, start: Start) -> tuple[Array, Array]:
        """Upstream seeds once, and start state k meets the fixtures of reset k + 1."""
        if start.seed != self._seed:
            self._seed, self._fixtures = start.seed, []
            self._random_state = np.random.RandomState(start.seed).get_state()
        np.random.set_state(self._random_state)
        while len(self._fixtures) <= start.index:
            # Each of upstream's slow rebuilds appends its samplers again, and all of them draw.
            self._reset(sampler_copies=len(self._fixtures) + 2)
            self._fixtures.append(self._fixture_poses())
        self._random_state = np.random.get_state()
        return self._official[start.index], self._fixtures[start.index]

    def _draw(self, start: Start) -> tuple[Array, Array]:
        np.random.seed([start.seed, start.index])
        self._reset(sampler_copies=1)
        state = np.array(self._env.get_sim_state())
        state[1 + self._arm_qpos] += ARM_NOISE * np.random.randn(len(self._arm_qpos))
        return state, self._fixture_poses()

    def _reset(self, sampler_copies: int) -> None:
        self._env.env.object_property_initializers = self._initializers * sampler_copies
        # LIBERO places objects on a fixture as if it stood at the origin, as it does when rebuilt.
        for fixture in self._env.env.fixtures_dict.values():
            body = self._env.sim.model._model.body(fixture.root_body)
            body.pos, body.quat = (0, 0, 0), (1, 0, 0, 0)
        self._env.reset()
