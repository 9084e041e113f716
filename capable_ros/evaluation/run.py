"""Runs the episodes of a plan that a folder does not hold yet."""

import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from capable_ros.evaluation.episode_log import FILE_NAME, EpisodeLog, Row, read_episodes
from capable_ros.evaluation.executor import run_jobs
from capable_ros.evaluation.folder import RUN_FILE, difference, output_folder, read_identity
from capable_ros.evaluation.identity import method_identities, shared_identity
from capable_ros.evaluation.measures import COLUMNS, RECORDING_COLUMNS
from capable_ros.evaluation.plan import Job, Plan
from capable_ros.evaluation.progress import progress
from capable_ros.evaluation.trace import Key
from capable_ros.evaluation.worker import run_job
from capable_ros.policies.registry import check_policy
from capable_ros.robot.errors import UserError

COMMAND = "eval"


class Run:
    """An evaluation's folder, while this process holds it."""

    def __init__(self, folder: Path, columns: Sequence[str]) -> None:
        self.folder, self.log = folder, EpisodeLog(folder, columns)
        self._done = {Key.of(row) for row in self.log.rows}

    def complete(
        self, plan: Plan, workers: int, scheduler: str | None = None, retrace: bool = False
    ) -> None:
        """With `retrace`, a finished episode that is to be shown runs again if it has no trace."""

        def wanted(job: Job) -> bool:
            shown = retrace and (job.start.task, job.key.episode) in plan.shown
            untraced = shown and not job.key.trace_path(self.folder).exists()
            return untraced or job.key not in self._done

        count = sum(map(wanted, plan.jobs()))
        jobs = filter(wanted, plan.jobs())
        function = partial(run_job, uuid.uuid4().hex, read_identity(self.folder, COMMAND))
        with (
            closing(run_jobs(function, jobs, max(1, min(workers, count)), scheduler)) as results,
            progress(count, len(self._done)) as advance,
        ):
            for job, (row, trace) in results:
                if trace:
                    trace.save(job.key.trace_path(self.folder))
                self._add(job.key, row)
                advance()
        self.log.sort(Key.of)

    def take(self, plan: Plan, folder: Path, rows: Mapping[Key, Row]) -> None:
        """Copies the plan's episodes among `rows` from another run's folder."""
        for key in (job.key for job in plan.jobs()):
            if key in rows and key not in self._done:
                if key.trace_path(folder).exists():
                    key.trace_path(self.folder).parent.mkdir(exist_ok=True)
                    shutil.copyfile(key.trace_path(folder), key.trace_path(self.folder))
                self._add(key, {c: v for c, v in rows[key].items() if c in self.log.columns})

    def _add(self, key: Key, row: Mapping[str, object]) -> None:
        if key not in self._done:
            self.log.append(row)
            self._done.add(key)


@contextmanager
def open_run(plan: Plan, out: Path, reuse: Sequence[Path] = ()) -> Iterator[Run]:
    """Checks everything before `out` is touched."""
    check_policy(plan.settings.policy, plan.config, plan.episodes)
    shared = shared_identity(plan.config, plan.recorded, next(plan.jobs()).start)
    methods = method_identities(plan.methods)
    earlier = {folder: _reusable(folder, shared, methods) for folder in reuse}
    with output_folder(out, COMMAND, shared | methods):
        run = Run(out, (*RECORDING_COLUMNS, *COLUMNS) if plan.recorded else COLUMNS)
        for folder, rows in earlier.items():
            run.take(plan, folder, rows)
        try:
            yield run
        finally:
            if not run.log.rows:  # say, a mistyped server: the corrected command may use the folder
                run.log.path.unlink()
                (out / RUN_FILE).unlink()


def _reusable(folder: Path, shared: dict[str, Any], methods: dict[str, Any]) -> dict[Key, Row]:
    """The episodes in `folder` of the methods that have not changed since."""
    known = read_identity(folder, COMMAND)
    if change := difference(known, shared):
        raise UserError(f"cannot reuse {folder}: {change}.")
    same = {name for name, entry in methods.items() if not difference(known, {name: entry})}
    _, rows = read_episodes(folder / FILE_NAME)
    return {Key.of(row): row for row in rows if f"method {row['method']}" in same}
