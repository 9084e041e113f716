"""Runs the demo's episodes on a live graph."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from capable_ros.evaluation.demo_plot import Run
from capable_ros.nodes import topics
from capable_ros.nodes.client import GraphClient
from capable_ros.nodes.private_graph import private_graph
from capable_ros.robot import messages
from capable_ros.robot.errors import UserError


@contextmanager
def demonstration(
    arguments: Mapping[str, Any], log: Path
) -> Iterator[Callable[[str, str | None], Run]]:
    """Gives `play(method, locked_joint)`, which runs the same episode each time."""
    with private_graph("demo", arguments, log) as graph:
        client = graph.client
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
