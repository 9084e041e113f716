"""The episodes of an evaluation, checked and in order."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from capable_ros.control.methods import ACTION_ONLY, LEARNED, Method
from capable_ros.evaluation.identity import checkpoint_digest
from capable_ros.evaluation.settings import DEFAULT_EPISODES, EvalSettings, chosen_tasks
from capable_ros.evaluation.trace import REFERENCE_EPISODES, Key
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.policies.recorded import Recording, read_recordings
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import HEALTHY, parse_faults
from capable_ros.robot.settings import Config
from capable_ros.sim.osc import check_osc
from capable_ros.sim.state import OFFICIAL_STARTS, TRAINING_STARTS_FROM, Start
from capable_ros.sim.tasks import SUITES, Task, parse_task, parse_tasks


@dataclass(frozen=True)
class Job:
    """One episode, with all that a worker needs to run it."""

    key: Key
    start: Start
    policy: str
    recording: Recording | None
    method: Method
    controller: str
    traced: bool


class Plan:
    def __init__(self, config: Config, checkpoints: Sequence[Path] = ()) -> None:
        self.config, self.settings = config, config.get(EvalSettings)
        self.faults = list(dict.fromkeys(self.settings.faults))
        faults = [fault for text in self.faults for fault in parse_faults(text)]
        # By name and checkpoint hash, which is empty unless the user gave the checkpoint.
        self.methods = _methods(self.settings.methods, config, checkpoints)
        if self.settings.controller == "osc":
            check_osc(config, faults)
            if others := [name for name, _ in self.methods if name not in ACTION_ONLY]:
                raise UserError(
                    f"method {others[0]!r} commands joints, which controller osc cannot. "
                    f"Choose from {', '.join(ACTION_ONLY)}."
                )
        kind, _, file = self.settings.policy.partition(":")
        file = os.path.expanduser(file)  # noqa: PTH111 (Path's raises for an unknown user)
        self.recorded = Path(file) if kind == "recorded" else None
        chosen = chosen_tasks(config)
        self.episodes: dict[Task, dict[int, Recording | None]]
        if self.recorded:
            self.episodes = self._recorded_episodes(self.recorded, chosen)
        else:
            first = TRAINING_STARTS_FROM if self.settings.starts == "training" else 0
            numbers = range(first, first + (self.settings.episodes or DEFAULT_EPISODES))
            self.episodes = {task: dict.fromkeys(numbers) for task in chosen or parse_tasks(SUITES)}
        self.shown = self._shown()

    def jobs(self) -> Iterator[Job]:
        """Task by task, so that a worker loads each scene once; then start by start, so that the
        methods of a half-finished run have met the same episodes."""
        reference = min(self.methods, key=lambda method: method[0] != "none")
        for task, episodes in self.episodes.items():
            for count, (number, recording) in enumerate(episodes.items()):
                start = recording.start if recording else Start(task, number, self.settings.seed)
                for fault in self.faults:
                    for name, method in self.methods.items():
                        traced = (task, number) in self.shown or (
                            (fault, name) == (HEALTHY, reference) and count < REFERENCE_EPISODES
                        )
                        key = Key(str(task), number, fault, *name)
                        policy, controller = self.settings.policy, self.settings.controller
                        yield Job(key, start, policy, recording, method, controller, traced)

    def _recorded_episodes(
        self, file: Path, chosen: list[Task]
    ) -> dict[Task, dict[int, Recording | None]]:
        if self.settings.starts == "training":
            raise UserError("a recording has its own start states: drop --starts training.")
        episodes: dict[Task, dict[int, Recording | None]] = {}
        repeats = Counter[Start]()
        for recording in read_recordings(file):
            start = recording.start
            held = episodes.setdefault(start.task, {})
            if len(held) != self.settings.episodes:
                held[start.index + OFFICIAL_STARTS * repeats[start]] = recording
                repeats[start] += 1
        kept = {task: episodes[task] for task in chosen or episodes if task in episodes}
        if not kept:
            raise UserError(f"{file} holds only episodes of {', '.join(map(str, episodes))}.")
        return kept

    def _shown(self) -> set[tuple[Task, int]]:
        firsts = {task.suite: task for task in reversed(self.episodes)}
        shown = set()
        for text in self.settings.show or map(str, firsts.values()):
            name, _, number = text.partition("/")
            task = parse_task(name)
            episodes = self.episodes.get(task, {})
            found = [episode for episode in episodes if number in ("", str(episode))]
            if not found:
                raise UserError(f"cannot show {text!r}: this run has no such SUITE:ID/EPISODE.")
            shown.add((task, found[0]))
        return shown


def _methods(
    names: Sequence[str], config: Config, checkpoints: Sequence[Path]
) -> dict[tuple[str, str], Method]:
    shipped = {name: Method(name, config) for name in names}
    given = {}
    for folder in checkpoints:
        checkpoint = Checkpoint.open(folder)
        name = checkpoint.method
        if name not in shipped or name not in LEARNED:
            raise UserError(f"checkpoint {folder} is for {name!r}, which --method does not list.")
        given[name, checkpoint_digest(checkpoint)] = Method(name, config, folder.resolve())
    replaced = {name for name, _ in given}
    return {(name, ""): method for name, method in shipped.items() if name not in replaced} | given
