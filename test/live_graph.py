"""Graphs over real DDS, with every node in its own process. conftest.py has the fixtures."""

import contextlib
import fcntl
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from capable_ros.nodes.graph import resolve
from capable_ros.nodes.processes import Processes

# Not the shell's, where a real arm may be. Higher ones collide with Linux's ephemeral ports.
DOMAINS = [n for n in range(55, 101) if n != int(os.environ.get("ROS_DOMAIN_ID") or 0)]
PATIENCE = 90.0  # s for any one wait, on a busy machine


@contextlib.contextmanager
def free_domain():
    """A ROS domain id that no other test run on this machine holds."""
    for domain in DOMAINS:
        path = Path(tempfile.gettempdir(), f"capable-domain-{domain}.lock")
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o444)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            continue
        try:
            yield domain
        finally:
            os.close(descriptor)
        return
    raise RuntimeError("every ROS domain for tests is taken")


def domain_environment(domain, folder):
    """What a child process needs to join `domain`, and to import modules from test/."""
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {
        "ROS_DOMAIN_ID": str(domain),
        "ROS_LOG_DIR": str(folder),
        "PYTHONPATH": os.pathsep.join(paths),
    }


@dataclass
class LiveGraph:
    processes: Processes  # `.running[name]` is a node's Popen; `.start(name)` restarts it
    client: object  # a GraphClient
    domain: int
    environment: dict  # for commands that talk to this graph
    log: Path  # what the nodes printed
    may_end: set  # names of nodes whose exit does not fail a wait


@contextlib.contextmanager
def live_graph(folder, *, domain=None, settings=None, ready=True, **arguments):
    """Runs the graph with launch `arguments`, and `settings` as its config file."""
    from capable_ros.nodes.client import GraphClient

    with contextlib.ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(dir=folder))
        domain = stack.enter_context(free_domain()) if domain is None else domain
        if settings:
            arguments["config"] = folder / "config.yaml"
            arguments["config"].write_text(json.dumps(settings))
        values, log, may_end = resolve(arguments), folder / "nodes.log", set()
        environment = domain_environment(domain, folder)
        stack.callback(lambda: print(log.read_text()))
        output = stack.enter_context(log.open("a"))
        processes = stack.enter_context(Processes(values, environment, output))

        def check():
            ended = {name: s for name, s in processes.ended().items() if name not in may_end}
            assert not ended, f"nodes ended: {ended}\n{log.read_text()}"

        client = GraphClient(values["namespace"], domain=domain, timeout=PATIENCE, check=check)
        stack.enter_context(client)
        if ready:
            client.wait_until_ready()
        yield LiveGraph(processes, client, domain, os.environ | environment, log, may_end)


def write_recording(path, actions, task="libero_spatial", task_id=0):
    """A file for `policy:=recorded:FILE` with one episode, from start state 0."""
    np.savez(
        path,
        action=np.asarray(actions, dtype=float),
        offsets=[0, len(actions)],
        suite=[task],
        task_id=[task_id],
        init_state_id=[0],
    )
    return f"recorded:{path}"
