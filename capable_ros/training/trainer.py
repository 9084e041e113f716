"""One training run: screen, warm up, pre-train, then episodes and updates in turn.

Every random draw is seeded by the number of its episode or update, so a run that is killed and
resumed ends with the weights of one that was not.
"""

import math
import time
from collections import defaultdict
from contextlib import closing

import numpy as np
import torch

from capable_ros.evaluation.folder import output_folder
from capable_ros.networks.runtime import Graph
from capable_ros.robot.errors import UserError
from capable_ros.sim.tasks import SUITES
from capable_ros.training.curriculum import Cell, make_curriculum, training_faults
from capable_ros.training.curves import Curves
from capable_ros.training.learner import Learner
from capable_ros.training.prediction import fit_normalisers, store_latents
from capable_ros.training.progress import Progress
from capable_ros.training.replay import ROW_BYTES, Replay
from capable_ros.training.rollouts import Rollouts, no_correction
from capable_ros.training.runs import Run
from capable_ros.training.settings import SacSettings, TrainingSettings
from capable_ros.training.state import EpisodeRecord, Log, load_state, save_state

STATE, REPLAY = "state.safetensors", "replay.f32"


def train(run: Run) -> Log:
    """Trains until `training.steps`, from wherever the run in its folder stopped."""
    torch.set_num_threads(1)  # these matrices are too small to share; a sweep uses the other cores
    training_faults(run.config)
    learner, rollouts = Learner(run.config, run.seed), Rollouts(run.config, run.seed)
    encoder = learner.given_encoder.digest if learner.given_encoder else None
    with (
        closing(rollouts),
        output_folder(run.folder, "train", run.identity() | {"encoder": encoder}),
    ):
        trainer = Trainer(run, learner, rollouts)
        with closing(trainer.curves):
            trainer.train()
    return trainer.log


class Trainer:
    def __init__(self, run: Run, learner: Learner, rollouts: Rollouts) -> None:
        self._run, self._learner, self._rollouts = run, learner, rollouts
        self._settings, self._sac = run.config.get(TrainingSettings), run.config.get(SacSettings)
        state, rows = run.folder / STATE, run.folder / REPLAY
        self.log = log = load_state(state, learner.stateful) if state.exists() else Log()
        if log.steps and (not rows.exists() or rows.stat().st_size < log.steps * ROW_BYTES):
            raise UserError(f"cannot resume: {rows} is missing or cut short. Choose a new --out.")
        # Episodes are never cut, so the last one may run past the budget.
        capacity = max(self._settings.steps, self._settings.warm_up_steps, log.steps)
        capacity += max(SUITES.values())
        self._replay = Replay(rows, capacity, learner.device)
        for episode in log.episodes:
            self._replay.register(Cell(episode.task, episode.fault), episode.steps)
        self.curves = Curves(run.folder, log)
        self._saved, self._counted = time.monotonic(), time.process_time()
        self._progress = Progress(run.folder.name)

    def train(self) -> None:
        settings, log, learner = self._settings, self.log, self._learner
        if self._rollouts.recorded:
            self._progress.say("training on the recordings' start states: evaluate on others")
        self._curriculum = make_curriculum(self._run.config, self._rollouts.tasks, self._screen)
        while len(self._replay) < settings.warm_up_steps:
            self._episode(encoder=None)
            self._went_on("warm-up steps", len(self._replay), settings.warm_up_steps)
        if not log.prepared:
            self._prepare()
        encoder = None
        while len(self._replay) < settings.steps:
            if encoder is None or self._sac.train_encoder:
                encoder = learner.encoder()
            self._episode(encoder)
            recent = np.mean([episode.figures["success"] for episode in log.episodes[-100:]])
            self._went_on("steps", len(self._replay), settings.steps, f", success {recent:.0%}")
        self._save(checkpoint=True)

    def _screen(self, cell: Cell) -> float:
        key, count = " ".join(cell), self._settings.screening_episodes
        if key not in self.log.screened:
            wins = [self._rollouts.run(cell, n, no_correction).success for n in range(count)]
            self.log.screened[key] = sum(wins) / count
            cells = len(self._rollouts.tasks) * (len(self._settings.faults) + 1)
            self._went_on("cells screened", len(self.log.screened), cells)
        return self.log.screened[key]

    def _prepare(self) -> None:
        learner, losses, total = (
            self._learner,
            self.log.pretrain_losses,
            self._settings.pretrain_updates,
        )
        fit_normalisers(self._replay, learner.sac.actor, learner.predictor)
        if learner.predictor is not None:
            self._weigh()
            while len(losses) < total:
                torch.manual_seed(hash((self._run.seed, 0, len(losses))))
                losses.append(_finite(learner.pretraining.update(self._replay, len(losses))))
                self._went_on("pre-training updates", len(losses), total)
            if not self._sac.train_encoder:
                store_latents(self._replay, learner.predictor.eval())
        self.log.prepared = True

    def _episode(self, encoder: Graph | None) -> None:
        """Simulates one episode and, past the warm-up, makes the updates that are then due."""
        seed, number = self._run.seed, len(self.log.episodes)
        torch.manual_seed(hash((seed, 1, number)))
        cell = self._curriculum.episode(number, self._settings.episodes_per_visit, seed)
        rollout = self._rollouts.run(cell, number, self._learner.explore, encoder)
        self._replay.add(cell, rollout.rows)
        figures = {"success": float(rollout.success), "tracking_error": rollout.error}
        if self.log.prepared:
            figures |= self._update(np.random.default_rng([seed, 4, number]))
        record = EpisodeRecord(**cell._asdict(), steps=len(rollout.rows), figures=figures)
        self.log.episodes.append(record)
        self.curves.add_last_episode()

    def _update(self, random: np.random.Generator) -> dict[str, float]:
        sac, replay, log = self._sac, self._replay, self.log
        self._weigh()
        seen = defaultdict(list)
        while log.updates < sac.updates_per_step * (len(replay) - self._settings.warm_up_steps):
            indices = replay.draw(sac.batch, random)
            batch = replay.batch(indices, sac.n_step, sac.discount, windows=sac.train_encoder)
            for name, value in self._learner.sac.update(batch, log.updates).items():
                seen[name].append(value)
            log.updates += 1
        return {name: _finite(torch.stack(values).mean().item()) for name, values in seen.items()}

    def _weigh(self) -> None:
        cells = self._replay.cells
        equal = self._settings.replay == "equal"
        self._replay.weigh(
            dict.fromkeys(cells, 1.0) if equal else self._curriculum.replay_shares(cells)
        )

    def _went_on(self, phase: str, done: int, total: int, note: str = "") -> None:
        self._progress.step(phase, done, total, note)
        if time.monotonic() - self._saved >= self._settings.save_every:
            self._save(checkpoint=self.log.updates > self._sac.critic_warm_up)

    def _save(self, checkpoint: bool) -> None:
        log, folder, now = self.log, self._run.folder, time.process_time()
        log.cpu_seconds, self._counted = log.cpu_seconds + now - self._counted, now
        self._replay.flush()
        save_state(folder / STATE, log, self._learner.stateful)
        if checkpoint:
            self._learner.save_checkpoint(folder, self._run.made(log, self._learner.device))
        self.curves.save()
        self._saved = time.monotonic()


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise UserError("training diverged to NaN or infinity. Lower the learning rates.")
    return value
