"""`capable soak`."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from capable_ros.cli.arguments import parse
from capable_ros.evaluation.folder import output_folder, write_json
from capable_ros.nodes import shared_memory
from capable_ros.nodes.graph import resolve
from capable_ros.nodes.processes import preflight
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config

FORMAT = 1
_MAX_MINUTES, _MAX_NEIGHBOURS = 7 * 24 * 60, 256
# It ends with its parent, however that ends.
_BUSY = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(10**5))"


@dataclass(frozen=True)
class Options:
    """Runs the simulated graph in real time with locks, resets, and paused and killed stages.
    Exits 1 if memory grows, a stale action runs, a hold is late, or anything is left behind."""

    minutes: float = 30.0
    """It runs longer if it needs to, to kill each stage once."""
    neighbours: int = 1
    """Processes that keep a core busy meanwhile."""
    config: str = ""
    """A YAML file that is laid over the shipped settings."""
    seed: int = 0
    out: Path = Path("out/soak")
    """Where soak.json and the nodes' log go."""


def main(arguments: Sequence[str]) -> int:
    options = parse(Options, "soak", arguments)
    if not 0 < options.minutes <= _MAX_MINUTES:
        raise UserError(f"--minutes must be above 0 and at most {_MAX_MINUTES}.")
    if not 0 <= options.neighbours <= _MAX_NEIGHBOURS:
        raise UserError(f"--neighbours must be from 0 to {_MAX_NEIGHBOURS}.")
    values = resolve({"config": options.config})
    preflight(values)
    from capable_ros.nodes.private_graph import private_graph
    from capable_ros.nodes.soak import Soak
    from capable_ros.nodes.soak_verdict import verdict

    before = shared_memory.dds_files()
    with output_folder(options.out, "soak", {}) as out:
        with ExitStack() as stack:
            for _ in range(options.neighbours):
                busy = subprocess.Popen([sys.executable, "-c", _BUSY, str(os.getpid())])
                stack.enter_context(busy)
                stack.callback(busy.kill)
            graph = stack.enter_context(private_graph("soak", values, out / "nodes.log"))
            soak = Soak(graph, options.seed)
            soak.run(60 * options.minutes, partial(print, flush=True))
        # Each node leads a process group, which its own children would be in.
        processes = sum(_exists(int(life.split()[1])) for life in soak.found.memory)
        files = len(shared_memory.abandoned(before))
        result = verdict(soak.found, Config.load(values["config"]), processes, files)
        write_json(out / "soak.json", {"format": FORMAT, "minutes": options.minutes, **result})
    for name, value in result.items():
        print(f"{name}: {value or 'none'}")
    return int(bool(result["problems"]))


def _exists(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True
