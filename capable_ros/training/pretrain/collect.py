"""Runs a batch of trials with the encoder in the loop, and records what it is to learn."""

import numpy as np
import torch
from numpy.random import Generator

from capable_ros.control.servo_model import ServoModel, capability, try_steps
from capable_ros.networks.capability import CapabilityEncoder
from capable_ros.networks.capability_tokens import tokens
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.types import Array
from capable_ros.training.pretrain.draws import MAX_DELAY
from capable_ros.training.pretrain.loads import Loads
from capable_ros.training.pretrain.trial import PERIOD, Trial

# float32 arrays (ticks, arms, ...): the Transition's `commanded`, `realised` and `servo_error`,
# the `jacobian` and `statistics` after it, and the `capability` found by trying steps there.
Experience = dict[str, np.ndarray]
SEEN = ("commanded", "realised", "servo_error", "jacobian")
READ = (*SEEN, "statistics")  # what a token is made of
_HAND_INERTIA = 0.01  # kg m²


def collect(encoder: CapabilityEncoder, random: Generator, count: int, ticks: int) -> Experience:
    """The controller acts on the encoder's own estimate. Acting on the truth would let the encoder
    read the fault off the commands."""
    arms = _Arms(random, count, ticks)
    belief, state = np.ones((count, DOF, 2)), torch.zeros(count, DOF, encoder.width)
    rows = []
    for tick in range(ticks):
        rows.append(arms.step(tick, belief))
        token = torch.from_numpy(tokens(*(rows[-1][name] for name in READ)))
        with torch.no_grad():
            logits, _, state = encoder.unroll(token[None], state)
        belief = logits[0].sigmoid().double().numpy()
    return {name: np.array([row[name] for row in rows], dtype=np.float32) for name in rows[0]}


class _Arms:
    def __init__(self, random: Generator, count: int, ticks: int) -> None:
        arm = Arm.load()
        self._random, self._kinematics = random, Kinematics(arm)
        self._trials = trials = [Trial(random, arm, ticks) for _ in range(count)]
        self._healthy = np.array([trial.rig.servos for trial in trials])
        self._servos, self._felt = self._healthy.copy(), self._healthy.copy()
        self._share = np.ones((count, DOF))
        self._mass, self._delay, self._noise, self._resolution, self._jitter = (
            np.array([[getattr(trial.rig, name)] for trial in trials])
            for name in ("mass", "delay", "noise", "resolution", "jitter")
        )
        self._model = ServoModel(np.array([trial.start for trial in trials]))
        self._loads = Loads(random, self._healthy["stiffness"][:, 0] / arm.stiffness[0])
        self._references = np.repeat(self._model.q[None], MAX_DELAY + 2, axis=0)  # newest first
        self._measure()

    def step(self, tick: int, belief: Array) -> Experience:
        trials, model = self._trials, self._model
        self._update_faults(tick)
        newest = [trial.command(own) for trial, own in zip(trials, belief, strict=True)]
        self._references = np.concatenate([[newest], self._references[:-1]])
        jacobians = self._jacobians()
        linear, angular = jacobians[:, :, :3].reshape(-1, 9, DOF), jacobians[:, 2, 3:]
        coupling = self._mass[..., None] * (linear.swapaxes(1, 2) @ linear)
        coupling += _HAND_INERTIA * (angular.swapaxes(1, 2) @ angular)
        inertia = coupling + self._healthy["inertia"][..., None] * np.eye(DOF)
        self._loads.begin_tick(jacobians, model.dq, np.linalg.inv(inertia))
        model.advance(
            self._servos, self._delayed(1), self._delayed(0), PERIOD, coupling, self._loads
        )
        self._measure()
        row = {
            name: np.array([getattr(t.snapshot.last, name) for t in trials]) for name in SEEN[:3]
        }
        row["jacobian"] = np.array([trial.snapshot.jacobian for trial in trials])
        row["statistics"] = np.array([trial.statistics for trial in trials])
        row["capability"] = capability(self._share, self._felt, self._healthy, model.q)
        return row

    def _update_faults(self, tick: int) -> None:
        trials = self._trials
        if changed := [i for i, t in enumerate(trials) if t.update_faults(tick, self._model.q[i])]:
            self._servos[changed] = [trials[i].servos for i in changed]
            self._felt[changed] = [trials[i].felt for i in changed]
            self._share[changed] = try_steps(self._felt[changed], self._healthy[changed])

    def _delayed(self, ticks: int) -> Array:
        part, whole = np.modf(self._delay + ticks)
        rows, arms = whole[:, 0].astype(int), np.arange(len(whole))
        return (1 - part) * self._references[rows, arms] + part * self._references[rows + 1, arms]

    def _jacobians(self) -> Array:
        """(n, 3, 6, 7) of elbow, wrist and tool. Only the tool's has its angular rows."""
        jacobians = np.zeros((len(self._trials), 3, 6, DOF))
        jacobians[:, :, :3] = [self._kinematics.points_and_jacobians(q)[1] for q in self._model.q]
        jacobians[:, 2] = [trial.snapshot.jacobian for trial in self._trials]
        return jacobians

    def _measure(self) -> None:
        random, model = self._random, self._model
        # A stuck sensor reads the same without any noise.
        noise = self._noise * (
            (self._servos["lower"] < self._servos["upper"]) | (self._jitter < 0.004)
        )
        late = self._jitter * random.random(self._jitter.shape)
        q = model.q - model.dq * late + noise * random.normal(size=model.q.shape)
        for trial, own in zip(
            self._trials, np.round(q / self._resolution) * self._resolution, strict=True
        ):
            trial.observe(own)
