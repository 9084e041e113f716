"""How long the commands take to answer and the graph to tick, each beside its floor.

Times are by the wall clock. It also lists the heavy libraries that each process has loaded.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from live_graph import live_graph, write_recording

from capable_ros.nodes.graph import STAGES

ROUNDS = 5
HEAVY = ("libtorch", "libmujoco")
CAPABLE = (sys.executable, "-m", "capable_ros")
BARE_CALL = """
import rclpy
from capable_msgs.srv import LockJoint
rclpy.init()
node = rclpy.create_node("bare")
client = node.create_client(LockJoint, "lock_joint")
client.wait_for_service()
reply = client.call_async(LockJoint.Request(joint="joint3"))
rclpy.spin_until_future_complete(node, reply, timeout_sec=3)
"""
BARE_SCENE = """
from capable_ros.sim import tasks, upstream
upstream.make_env(tasks.parse_task("libero_spatial:0"))
"""


def seconds(command, environment=None, rounds=ROUNDS):
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        subprocess.run(command, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def row(name, ours, floor_name, floor):
    print(f"{name:24}{ours:6.2f} s   {floor_name:32}{floor:6.2f} s {ours / floor:5.1f}x")


def main():
    python = [sys.executable, "-c"]
    row("capable --help", seconds([*CAPABLE, "--help"]), "Python alone", seconds([*python, ""]))
    scene = seconds([*python, BARE_SCENE], rounds=1)
    with tempfile.TemporaryDirectory() as folder:
        policy = write_recording(Path(folder, "still.npz"), np.zeros((20, 7)))
        began = time.perf_counter()
        with live_graph(folder, policy=policy) as graph:
            graph.client.start()
            graph.client.wait(lambda: graph.client.status.tick, "the first tick")
            row("start-up to first tick", time.perf_counter() - began, "LIBERO's scene", scene)
            graph.client.wait_until_ended()
            ours = seconds([*CAPABLE, "lock", "joint3"], graph.environment)
            bare = seconds([*python, BARE_CALL], graph.environment)
            row("capable lock", ours, "a bare rclpy client", bare)
            for name, process in graph.processes.running.items():
                maps = Path(f"/proc/{process.pid}/maps").read_text()
                loaded = ", ".join(library for library in HEAVY if library in maps)
                print(f"{name:24}{graph.processes.memory(name):6.0f} MB  {loaded}")
            total = sum(map(graph.processes.memory, STAGES))
            print(f"{'the six stages':24}{total:6.0f} MB")


if __name__ == "__main__":
    main()
