"""Simulates training episodes with the stages that run on the robot, and returns replay rows."""

import gc
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from capable_ros.control.estimators import AssumeHealthy
from capable_ros.control.methods import Method
from capable_ros.control.residual import FilmResidual
from capable_ros.control.window_estimator import WindowEstimator
from capable_ros.evaluation.episode import Loop
from capable_ros.networks import features
from capable_ros.networks.runtime import Floats, Network
from capable_ros.policies.recorded import read_recordings
from capable_ros.policies.registry import SERVERS, check_policy, make_policy
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.settings import Config
from capable_ros.sim.osc import OscSimulator
from capable_ros.sim.scene import Scene, load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import TRAINING_STARTS_FROM, Start
from capable_ros.sim.tasks import Task, parse_task
from capable_ros.training.curriculum import Cell, training_tasks
from capable_ros.training.settings import TrainingSettings
from capable_ros.training.tracking import Tracking


@dataclass(frozen=True)
class Rollout:
    rows: Floats  # as the replay lays them out
    success: bool
    error: float  # the mean of Tracking's, mm


def base_method(config: Config) -> Method:
    """What runs under the residual."""
    settings = config.get(TrainingSettings)
    if settings.method != "capable":
        return Method("none", config)
    return Method("capable", config, Path(settings.checkpoint) if settings.checkpoint else None)


def no_correction(observation: Floats, latent: Floats) -> list[Floats]:
    return [np.zeros(features.ARM, dtype=np.float32)]


class Rollouts:
    def __init__(self, config: Config, seed: int) -> None:
        self._config, self._seed = config, seed
        self._settings = settings = config.get(TrainingSettings)
        self._loop: Loop | None = None
        self.tasks = training_tasks(config)
        # A recording fits only the start state that it was made from.
        self.recorded: dict[str, list[Start]] = {}
        kind, _, file = settings.policy.partition(":")
        if kind == "recorded":
            for recording in read_recordings(Path(file)):
                self.recorded.setdefault(str(recording.start.task), []).append(recording.start)
            self.tasks = [t for t in self.recorded if t in self.tasks or not settings.tasks]
            if not self.tasks:
                raise UserError(f"{file} holds no episode of training.tasks.")
        check_policy(settings.policy, config, map(parse_task, self.tasks))
        self._policy = make_policy(settings.policy, config, self._start(self.tasks[0], 0))
        # The start decides which recording or server it is. Any other policy is loaded once.
        self._policy_per_start = kind in ("recorded", *SERVERS)

    def close(self) -> None:
        self._policy.close()

    def run(
        self, cell: Cell, number: int, actor: Network, encoder: Network | None = None
    ) -> Rollout:
        """The episode from training start `number`. `capable` brings its own encoder."""
        settings, start = self._settings, self._start(cell.task, number)
        loop, capable = self._loop_for(start.task), settings.method == "capable"
        if not capable:
            loop.estimator = WindowEstimator(encoder) if encoder else AssumeHealthy()
        outputs: list[Floats] = []

        def act(observation: Floats, latent: Floats) -> list[Floats]:
            outputs[:] = actor(observation, latent)
            return outputs

        residual, rows, errors = FilmResidual(act, by_impairment=capable), [], []
        np.random.seed([self._seed, number])  # for a policy that samples
        if self._policy_per_start:
            self._policy.close()
            self._policy = make_policy(settings.policy, self._config, start)
        loop.reset(self._policy, start, parse_faults(cell.fault))
        space, lever = self._config.get(ActionSpace), settings.tracking_lever
        tracking = Tracking(loop.simulator.arm, space, lever, loop.snapshot.q)
        while not loop.done and (proposal := loop.propose()):
            before, (action, estimate) = loop.snapshot, proposal
            loop.apply(residual.step(before, action, estimate), estimate)
            errors.append(tracking.step(before, loop.snapshot))
            reward = loop.success - settings.tracking_weight * errors[-1]
            step = (residual.window.now, features.outcome(loop.snapshot.last))
            rows.append(np.concatenate([*step, outputs[0], [reward], estimate.latent]))
        if not rows:
            raise UserError(f"policy {settings.policy} gave no action on {cell.task}.")
        return Rollout(np.array(rows, dtype=np.float32), loop.success, float(np.mean(errors)))

    def _start(self, task: str, number: int) -> Start:
        if recorded := self.recorded.get(task):
            return recorded[np.random.default_rng([self._seed, 2, number]).integers(len(recorded))]
        return Start(parse_task(task), TRAINING_STARTS_FROM + number, self._seed)

    def _loop_for(self, task: Task) -> Loop:
        if self._loop is None or self._loop.simulator.scene.task != task:
            self._loop = None
            gc.collect()  # frees the last scene's MuJoCo memory
            simulator = (
                OscSimulator(Scene(task, servo=False), self._config)
                if self._settings.controller == "osc"
                else Simulator(load_scene(task), self._config)
            )
            self._loop = Loop(simulator, base_method(self._config))
        return self._loop
