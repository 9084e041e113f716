"""How the real-time graph copes with a slow server: `python benchmarks/inference_delay.py`.

The server is a protocol mock that replays the scripted policy's episode. Images are rendered
only with the argument `render`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from live_graph import live_graph
from policies.demonstration import TASK, demonstrate
from policies.follower import Follower
from policies.servers import openvla_oft_server

from capable_ros.nodes import topics

DELAYS = (0.0, 0.15, 0.5)  # s


def measure(graph, server, delay, logs):
    follower = Follower(*demonstrate("openvla_oft"), delay)
    server.model = lambda request: follower(request["state"])
    graph.client.reset()
    episode = graph.client.start()
    status = graph.client.wait_until_ended()
    actions, commands = ([m for m in log if m.episode == episode] for log in logs)
    waiting = np.array([action.waiting for action in actions])
    stalled = waiting[waiting.argmin() :].sum()
    stamps = [a.header.stamp.sec + a.header.stamp.nanosec * 1e-9 for a in actions]
    acceleration = np.abs(np.diff([c.velocity for c in commands], axis=0)).max() / 0.05
    print(
        f"{1000 * delay:8.0f} {status.success!s:>8} {(~waiting).sum():8} {stalled:14}"
        f" {1000 * np.diff(stamps).mean():14.1f} {acceleration:21.1f}  {status.notice}"
    )


def main():
    views = {} if "render" in sys.argv else {"views": []}
    settings = {"openvla_oft": views, "safety": {"timeout": 5}}
    with (
        tempfile.TemporaryDirectory() as folder,
        openvla_oft_server(None) as server,
        live_graph(
            folder, settings=settings, policy=server.policy, task=TASK, method="none"
        ) as graph,
    ):
        logs = [graph.client.record(topic) for topic in (topics.ACTION, topics.JOINT_COMMAND)]
        print("delay ms  success  actions  stalled ticks  mean tick, ms  peak joint acc, rad/s²")
        for delay in DELAYS:
            measure(graph, server, delay, logs)


if __name__ == "__main__":
    main()
