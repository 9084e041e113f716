"""`capable eval`"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.eval_flags import Paths, RunFlags, Word, Words, parse_flags, print_table


@dataclass(frozen=True, kw_only=True)
class Evaluate(RunFlags):
    """Runs each method under each fault on the same LIBERO episodes, and compares them."""

    method: Words = ()
    """none, classical, global_history, paper, capable or oracle. Default: none capable."""
    fault: Words = ()
    """Such as healthy, lock:joint3, lock:joint1@10-60 or damping:joint3=20. Default: healthy
    lock:joint3."""
    checkpoint: Paths = ()
    """In place of a method's shipped one. Several for one method count as its training seeds."""
    starts: Word = None
    """evaluation (default), or training: the start states to tune on."""
    show: Words = ()
    """Episodes to plot and film, as SUITE:ID/EPISODE. Default: the first of each suite."""
    video: bool = False
    """Film the shown episodes, with the methods side by side."""


def main(arguments: Sequence[str]) -> int:
    flags = parse_flags(Evaluate, "eval", arguments)
    config = flags.load(
        {"methods": flags.method, "faults": flags.fault, "starts": flags.starts, "show": flags.show}
    )
    from capable_ros.evaluation.plan import Plan
    from capable_ros.evaluation.run import open_run

    plan = Plan(config, flags.checkpoint)
    with open_run(plan, flags.out, flags.reuse) as run:
        try:
            run.complete(plan, flags.workers, flags.scheduler, bool(flags.video or flags.show))
        except KeyboardInterrupt:
            print(
                f"stopped with {len(run.log.rows)} episodes kept. The same command resumes, and "
                "`capable report` summarises them.",
                file=sys.stderr,
            )
            raise
        from capable_ros.evaluation.report import write_report

        print_table(write_report(flags.out, config)[0])
        print(f"report: {flags.out / 'report.html'}")
        if flags.video:
            from capable_ros.evaluation.video import write_videos

            for path in write_videos(plan, flags.out, run.log.rows):
                print(f"video: {path}", flush=True)
    return 0
