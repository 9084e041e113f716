"""`capable screen`"""

from collections.abc import Sequence
from dataclasses import dataclass

from capable_ros.cli.eval_flags import RunFlags, parse_flags


@dataclass(frozen=True, kw_only=True)
class Screen(RunFlags):
    """Finds the paper's task pool for a policy, on training start states. Writes pool.yaml."""


def main(arguments: Sequence[str]) -> int:
    flags = parse_flags(Screen, "screen", arguments)
    config = flags.load({})
    from capable_ros.evaluation.screening import screen

    print(screen(config, flags.out, flags.reuse, flags.workers, flags.scheduler))
    return 0
