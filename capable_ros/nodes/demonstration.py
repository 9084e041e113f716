"""Runs the demo's episodes on a live graph."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from capable_ros.evaluation.demo_plot import Run
from capable_ros.nodes import topics
from capable_ros.nodes.client import GraphClient
from capable_ros.nodes.processes import Processes
from capable_ros.robot import messages
from capable_ros.robot.errors import UserError

_PATIENCE = 300.0  # s for any one wait; a first import of LIBERO compiles for a while


@contextmanager
def demonstration(
    arguments: Mapping[str, Any], log: Path
) -> Iterator[Callable[[str, str | None], Run]]:
    """Gives `play(method, locked_joint)`, which runs the same episode each time."""
    # In a namespace of its own, the demo's lock and start can reach no other graph's arm.
    namespace = f"capable_demo_{os.getpid()}"
    with (
        log.open("w") as output,
        Processes({**arguments, "namespace": namespace}, {}, output) as nodes,
    ):

        def check() -> None:
            for name, status in nodes.ended().items():
                cause = log.read_text().strip().rpartition("\n")[2].removeprefix("error: ")
                raise UserError(f"the {name} node ended with status {status}; see {log}.\n{cause}")

        with GraphClient(namespace, "localhost", timeout=_PATIENCE, check=check) as client:
            logs = client.record(topics.SNAPSHOT), client.record(topics.ESTIMATE)
            yield lambda method, joint: _play(client, logs, method, joint)


def _play(client: GraphClient, logs: tuple[list[Any], ...], method: str, joint: str | None) -> Run:
    client.set_method(method)
    client.reset()
    if joint:
        client.lock(joint)
    episode = client.start()
    status = client.wait_until_ended()
    if status.error:
        raise UserError(status.notice)
    if joint:
        client.lock(joint, locked=False)

    def received(log: list[Any]) -> list[Any]:
        return [m for m in log if m.episode == episode and m.tick < status.tick]

    client.wait(lambda: all(len(received(log)) == status.tick for log in logs), "the last tick")
    snapshots, estimates = map(received, logs)
    return Run(
        method,
        joint,
        status.success,
        np.array([messages.read_snapshot(snapshot).position for snapshot in snapshots]),
        np.array([messages.read_estimate(estimate).capability for estimate in estimates]),
    )
