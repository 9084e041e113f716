"""Runs the graph's nodes as child processes, for `capable up` and `capable demo`."""

from __future__ import annotations

import importlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from capable_ros.nodes import graph, shared_memory
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.session import require_ros

PARENT_VARIABLE = "CAPABLE_PARENT"  # a node ends when this process is no longer its parent
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE = 60.0  # s for a node to end; one that is loading a scene finishes that first


def preflight(arguments: Arguments, probe: bool = True) -> None:
    """Raises the UserError that any of the nodes would raise at its start."""
    require_ros()
    from capable_ros.nodes.base import GraphNode
    from capable_ros.robot.settings import Config

    config = Config.load(arguments["config"])
    for spec in graph.nodes(arguments):
        module = importlib.import_module(f"capable_ros.nodes.{spec.module}")
        kinds = [
            k for k in vars(module).values() if isinstance(k, type) and issubclass(k, GraphNode)
        ]
        kind = next(kind for kind in kinds if getattr(kind, "module", "") == spec.module)
        kind.preflight(arguments, config)
        if probe:
            kind.probe(arguments, config)


class Processes:
    """A context manager: no node outlives it, nor the shared memory of one that was killed."""

    def __init__(
        self,
        arguments: Arguments,
        environment: Mapping[str, str] | None = None,
        output: IO[Any] | None = None,
    ) -> None:
        self._arguments, self._output = arguments, output
        self._specs = {spec.name: spec for spec in graph.nodes(arguments)}
        self._environment = {
            **os.environ,
            **graph.environment(arguments),
            **(environment or {}),
            PARENT_VARIABLE: str(os.getpid()),
        }
        self._files_before = shared_memory.dds_files()
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Processes:
        try:
            for name in self._specs:
                self.start(name)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def command(self, name: str) -> list[str]:
        spec, namespace = self._specs[name], self._arguments["namespace"].strip("/")
        return [
            *(sys.executable, "-m", f"capable_ros.nodes.{spec.module}", "--ros-args"),
            *("-r", f"__ns:=/{namespace}"),
            *graph.parameter_flags(spec, self._arguments),
        ]

    def start(self, name: str) -> None:
        """Starts one node, or starts it again after it has ended."""
        # A child inherits the mask, so a Ctrl-C during its imports waits for its handler.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self.running[name] = subprocess.Popen(
                self.command(name),
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                # Ctrl-Z must not freeze a driver, nor the terminal's other jobs starve a stage.
                start_new_session=True,
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def ended(self) -> dict[str, int]:
        """The exit status of each node that has ended."""
        statuses = {name: process.poll() for name, process in self.running.items()}
        return {name: status for name, status in statuses.items() if status is not None}

    def memory(self, name: str, files: bool = True) -> float:
        """A running node's resident memory, MB. Pages of `files` come and go as Linux sees fit."""
        _, resident, mapped, *_ = Path(f"/proc/{self.running[name].pid}/statm").read_text().split()
        return (int(resident) - int(mapped) * (not files)) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def stop(self) -> dict[str, int]:
        """Ends every node as Ctrl-C does, and returns their exit statuses."""
        for process in self.running.values():
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGCONT)
        deadline = time.monotonic() + _GRACE
        for process in self.running.values():
            try:
                process.wait(max(0.0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        for file in shared_memory.abandoned(self._files_before):
            file.unlink(missing_ok=True)
        return self.ended()
