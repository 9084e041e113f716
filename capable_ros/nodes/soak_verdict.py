"""What a soak found, and whether that passes."""

from collections.abc import Sequence
from typing import Any

from capable_ros.control.safety.settings import SafetySettings
from capable_ros.nodes.soak import Soaked
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.settings import Config

MAX_GROWTH = 8.0  # MB in one process, once it has warmed up
_WARM_UP = 120.0  # s of a process's life, in which caches fill


def verdict(found: Soaked, config: Config, processes: int, files: int) -> dict[str, Any]:
    """`processes` and `files` count what outlived the graph."""
    # The driver's own limit on the time between two references.
    limit = config.get(ActionSpace).period + 3 * config.get(SafetySettings).timeout
    growth: dict[str, float] = {}
    for process, samples in found.memory.items():
        if (grown := _growth(samples)) is not None:
            name = process.split()[0]
            growth[name] = round(max(grown, growth.get(name, grown)), 1)
    problems = {
        f"an action was {found.oldest_action:.2f} s old when taken": found.oldest_action > limit,
        f"a hold came {found.slowest_hold:.2f} s after its stage went": found.slowest_hold > limit,
        f"{found.stale} references were taken after a hold": found.stale,
        f"the arm moved in {found.moved} holds": found.moved,
        f"{processes} processes were left behind": processes,
        f"{files} shared-memory files were left behind": files,
        **{f"{name} grew by {mb} MB": mb > MAX_GROWTH for name, mb in growth.items()},
    }
    return {
        **found.events,
        "ticks": found.ticks,
        "oldest action, ms": round(1e3 * found.oldest_action),
        "slowest hold, ms": round(1e3 * found.slowest_hold),
        "memory growth, MB": growth,
        "holds without a disturbance": found.unasked,
        "problems": [problem for problem, found_one in problems.items() if found_one],
    }


def _growth(samples: Sequence[tuple[float, float]]) -> float | None:
    """None for a life that is too short to judge."""
    warm = [memory for time, memory in samples if time - samples[0][0] > _WARM_UP]
    return warm[-1] - warm[0] if len(warm) > 1 else None
