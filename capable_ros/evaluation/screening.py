"""The paper's screening: every task healthy, then the training locks on those that pass."""

import io
from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML

from capable_ros.evaluation.folder import write_atomic
from capable_ros.evaluation.plan import Plan
from capable_ros.evaluation.pool import Pool, ScreenSettings
from capable_ros.evaluation.report import write_report
from capable_ros.evaluation.run import open_run
from capable_ros.evaluation.settings import EvalSettings
from capable_ros.evaluation.statistics import task_means
from capable_ros.evaluation.trace import Key
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import HEALTHY
from capable_ros.robot.settings import Config


def screen(
    config: Config, out: Path, reuse: Sequence[Path], workers: int, scheduler: str | None
) -> str:
    """Writes `out`/pool.yaml beside an ordinary evaluation, and says what it found."""
    rule = config.get(ScreenSettings)
    # The pool is a choice, so it is never made on evaluation starts. A recording has only its own.
    recorded = config.get(EvalSettings).policy.startswith("recorded:")
    starts = "evaluation" if recorded else "training"
    config = config.override({"eval": {"methods": ["none"], "starts": starts}})
    success: dict[str, dict[str, float]] = {}

    def measure(**choices: object) -> Plan:
        plan = Plan(config.override({"eval": choices}))
        with open_run(plan, out, reuse) as run:
            run.complete(plan, workers, scheduler)
        planned = {job.key for job in plan.jobs()}
        rows = [row for row in run.log.rows if Key.of(row) in planned]
        for fault in plan.faults:
            success[fault] = task_means(
                (r["task"], r["success"]) for r in rows if r["fault"] == fault
            )
        return plan

    settings = measure(faults=[HEALTHY]).settings
    if passed := [task for task, rate in success[HEALTHY].items() if rule.passes(rate)]:
        measure(faults=[f"lock:{joint}" for joint in rule.locks], tasks=passed, show=[])
    write_report(out, config)
    pool = rule.pool(settings.policy, success)
    found = (
        f"{len(passed)} of {len(success[HEALTHY])} tasks reach {rule.min_healthy:.0%} on a healthy "
        f"arm, and {len(pool.tasks)} are in the pool"
    )
    if not pool.tasks:
        raise UserError(f"{found}. See {out / 'report.html'}, and the settings in 'screen'.")
    write_atomic(out / "pool.yaml", _pool_file(pool))
    return f"{found}: {out / 'pool.yaml'}"


def _pool_file(pool: Pool) -> str:
    text, yaml = io.StringIO(), YAML(typ="safe", pure=True)
    yaml.dump({Pool.section: pool.model_dump()}, text)
    return (
        "# Made by `capable screen`: success on each task, healthy and under each lock.\n"
        "# A lock is usable if that is above 0 and below healthy. The difference is its headroom.\n"
        + text.getvalue()
    )
