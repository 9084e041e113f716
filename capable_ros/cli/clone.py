"""`capable clone`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from capable_ros.cli.arguments import parse
from capable_ros.cli.rounds import prepare
from capable_ros.evaluation.folder import output_folder
from capable_ros.robot.settings import Config
from capable_ros.sim.tasks import parse_tasks
from capable_ros.training.cloning.settings import CloneSettings


@dataclass(frozen=True)
class Arguments:
    """Clones policy `scripted` into a network, on a healthy arm. Run it again to resume."""

    out: Path
    """Becomes a checkpoint of `cloned`."""
    config: Path | None = None
    """YAML file with a `clone` section."""
    seed: int = 0


def main(arguments: Sequence[str]) -> int:
    given = parse(Arguments, "clone", arguments)
    config = Config.load(given.config)
    settings = config.get(CloneSettings)
    parse_tasks(settings.tasks)
    prepare(given.seed)

    from capable_ros.training.cloning.run import clone

    others = {name: values for name, values in config.changes.items() if name != settings.section}
    identity = {"seed": given.seed, "config": others, **settings.model_dump(exclude={"rounds"})}
    with output_folder(given.out, "clone", identity):
        for line in clone(config, given.seed, given.out):
            print(line, flush=True)
    print(f"Use it with --policy cloned:{given.out}")
    return 0
