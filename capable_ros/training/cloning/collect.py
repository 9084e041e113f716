"""Episodes on a healthy arm, with the chunk that `scripted` would give at every tick."""

from dataclasses import replace

import numpy as np
import pinocchio as pin

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.networks.runtime import Floats
from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.cloned.features import Features
from capable_ros.policies.scripted import ScriptedPolicy
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import TRAINING_STARTS_FROM, Start
from capable_ros.sim.tasks import Task

_PATIENCE = 0.6  # of a task's step limit: a pupil that is stuck repeats the same states
_STARTS = 10**9  # that an episode's is drawn from
_NOISE = np.array([0.1, 0.1, 0.1, 0.015, 0.015, 0.015, 0.0])  # on each chunk that the teacher runs
_SHIFT, _TURN = 0.015, 0.06  # m and rad by which an open hand is imagined elsewhere


class _Unsteady(ScriptedPolicy):
    """The teacher, pushed off its path so that it shows the way back."""

    def __init__(self, random: np.random.Generator) -> None:
        super().__init__()
        self._random = random

    def infer(self, observation: Observation) -> Array:
        return super().infer(observation) + self._random.normal(0, _NOISE)


def collect(
    task: Task,
    pupil: Policy | None,
    features: Features,
    ticks: int,
    config: Config,
    random: np.random.Generator,
) -> tuple[dict[str, Floats], list[bool]]:
    """Labels at least `ticks` states that `pupil`, or else the teacher, leads to."""
    scene, teacher = load_scene(task), ScriptedPolicy()
    simulator = Simulator(scene, config)
    loop, driver = Loop(simulator, Method("none", config)), pupil or _Unsteady(random)
    rows: list[dict[str, Array]] = []
    successes = []
    while len(rows) < ticks:
        loop.reset(driver, Start(task, TRAINING_STARTS_FROM + int(random.integers(_STARTS))))
        teacher.reset()
        while not loop.done and loop.snapshot.progress < _PATIENCE and (step := loop.propose()):
            state = simulator.scene_state()
            seen = Observation(loop.snapshot, scene.instruction, scene.base_position, scene=state)
            if loop.snapshot.tick % 2 and loop.snapshot.last.action.proposed[6] < 0:
                seen = _elsewhere(seen, random)
            rows.append(features(seen) | {"chunk": teacher.infer(seen)})
            loop.apply(*step)
        successes.append(loop.success)
    return {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}, successes


def _elsewhere(seen: Observation, random: np.random.Generator) -> Observation:
    """A neighbouring state, which teaches more than the next tick's and needs no physics."""
    position = seen.snapshot.position + random.normal(0, _SHIFT, 3)
    rotation = pin.exp3(random.normal(0, _TURN, 3)) @ seen.snapshot.rotation
    return replace(seen, snapshot=replace(seen.snapshot, position=position, rotation=rotation))
