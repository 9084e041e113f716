"""A graph that one command starts, drives and ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from capable_ros.nodes.client import GraphClient
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.processes import Processes
from capable_ros.robot.errors import UserError

_PATIENCE = 300.0  # s for any one wait; a first import of LIBERO compiles for a while


@dataclass(frozen=True)
class PrivateGraph:
    nodes: Processes
    client: GraphClient
    may_end: set[str]  # the nodes whose end does not fail a wait


@contextmanager
def private_graph(command: str, arguments: Arguments, log: Path) -> Iterator[PrivateGraph]:
    # In a namespace of its own, a lock or a start can reach no other graph's arm.
    namespace = f"capable_{command}_{os.getpid()}"
    may_end: set[str] = set()
    with (
        log.open("w") as output,
        Processes({**arguments, "namespace": namespace}, {}, output) as nodes,
    ):

        def check() -> None:
            for name, status in nodes.ended().items():
                if name not in may_end:
                    cause = log.read_text().strip().rpartition("\n")[2].removeprefix("error: ")
                    raise UserError(
                        f"the {name} node ended with status {status}; see {log}.\n{cause}"
                    )

        with GraphClient(namespace, "localhost", timeout=_PATIENCE, check=check) as client:
            yield PrivateGraph(nodes, client, may_end)
