"""`capable up`: the launch file's graph and arguments, for a machine without `ros2`."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Sequence

from capable_ros.nodes import graph
from capable_ros.nodes.processes import STOP_SIGNALS, Processes, preflight


def usage() -> str:
    lines = [
        f"  {f'{name}:={_shown(argument)}':<42}{argument.description}"
        for name, argument in graph.ARGUMENTS.items()
    ]
    check = f"  {'--check':<42}Check the arguments, and start nothing."
    return "\n".join(["usage: capable up [--check] [name:=value ...]", "", *lines, check])


def main(arguments: Sequence[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print(usage())
        return 0
    values = graph.resolve(graph.split_arguments(w for w in arguments if w != "--check"))
    os.environ.update(graph.environment(values))
    preflight(values)
    if "--check" in arguments:
        return 0
    signals: list[int] = []
    # Ctrl-Z would suspend only this process, and leave the arm moving behind a shell prompt.
    for number in (*STOP_SIGNALS, signal.SIGTSTP):
        signal.signal(number, lambda number, _: signals.append(number))
    reported: dict[str, int] = {}
    with Processes(values) as processes:
        while not signals and not any(graph.ends_graph(*end) for end in reported.items()):
            time.sleep(0.1)
            for name, status in processes.ended().items():
                if name not in reported and not signals:
                    reported[name] = status
                    _report(processes, name, status)
    statuses = processes.ended()
    for name, status in statuses.items():
        if status and name not in reported:
            print(f"{name} ended with status {status}.", file=sys.stderr)
    return 2 if 2 in statuses.values() else int(any(statuses.values()))


def _report(processes: Processes, name: str, status: int) -> None:
    # With status 2 the node has named the cause, and a replay ends by itself.
    if status == 2 or (status == 0 and name in ("player", "replay_history")):
        return
    again = f" To start it again: {shlex.join(processes.command(name))}"
    advice = "" if graph.ends_graph(name, status) else again
    print(f"{name} ended with status {status}.{advice}", file=sys.stderr)


def _shown(argument: graph.Argument) -> str:
    default = argument.default
    return "|".join(argument.choices) or (
        str(default).lower() if default is False else str(default)
    )
