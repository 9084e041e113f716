"""`capable pretrain`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from capable_ros.cli.arguments import parse
from capable_ros.cli.rounds import prepare
from capable_ros.evaluation.folder import output_folder
from capable_ros.robot.settings import Config


@dataclass(frozen=True)
class Arguments:
    """Pre-trains the capability encoder on arms without a scene. Run it again to resume."""

    out: Path
    """Becomes a checkpoint of `capable`."""
    config: Path | None = None
    """YAML file with a `pretrain` section."""
    seed: int = 0


def main(arguments: Sequence[str]) -> int:
    given = parse(Arguments, "pretrain", arguments)
    config = Config.load(given.config)
    prepare(given.seed)

    from capable_ros.training.pretrain.fit import PretrainSettings
    from capable_ros.training.pretrain.run import pretrain

    settings = config.get(PretrainSettings)
    with output_folder(given.out, "pretrain", {"seed": given.seed, **settings.model_dump()}):
        for done, losses in pretrain(settings, given.seed, given.out):
            terms = ", ".join(f"{name} {value:.4f}" for name, value in losses.items())
            print(f"round {done} of {settings.rounds}: {terms}", flush=True)
    print(f"Use it with --checkpoint {given.out}")
    return 0
