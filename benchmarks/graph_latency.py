"""From action to joint reference through the graph's processes, beside an empty relay.

    python benchmarks/graph_latency.py [--rate HZ] [--ticks N] [--method NAME]

The whole graph runs in real time on the simulator. Half a tick after each action, the same message
goes through four processes that only republish it. Both delays are between DDS source timestamps.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from live_graph import live_graph, write_recording

from capable_ros.nodes import topics
from capable_ros.robot import messages

HOPS = 4  # encoder, residual, controller, lock injector
WARM_UP = 20  # ticks
KIND, QOS = topics.ACTION.kind, topics.ACTION.qos


def relay(hop):
    rclpy.init(args=[])
    node = rclpy.create_node(f"relay_{hop}")
    publisher = node.create_publisher(KIND, f"relay_{hop + 1}", QOS)
    node.create_subscription(KIND, f"relay_{hop}", publisher.publish, QOS)
    # Which of the two a signal raises depends on where in the spin it lands.
    with contextlib.suppress(ExternalShutdownException, RuntimeError):
        rclpy.spin(node)
    node.destroy_node()


def source_times(node, kind, name, then=lambda message: None):
    """When each tick was published, in seconds."""
    times = {}

    def note(message, info):
        times[message.tick] = info["source_timestamp"] * 1e-9
        then(message)

    node.create_subscription(kind, name, note, QOS)
    return times


def measure(graph, period, ticks):
    client, node = graph.client, graph.client.node
    first = node.create_publisher(KIND, "relay_0", QOS)
    waiting, begun = [], []

    def send():
        alarm.cancel()
        while waiting:
            first.publish(waiting.pop())

    def pass_on(action):
        waiting.append(action)
        begun.append(action.header.stamp)
        alarm.reset()

    alarm = node.create_timer(period / 2, send)
    spans = {
        "graph": (
            source_times(node, KIND, topics.ACTION.name, pass_on),
            source_times(node, topics.JOINT_REFERENCE.kind, topics.JOINT_REFERENCE.name),
        ),
        "empty relay": tuple(source_times(node, KIND, f"relay_{hop}") for hop in (0, HOPS)),
    }
    client.wait(lambda: all(node.count_publishers(f"relay_{h + 1}") for h in range(HOPS)), "relays")
    client.lock("joint3")
    client.start()
    status = client.wait_until_ended()
    if status.error:
        sys.exit(f"the episode stopped at tick {status.tick}: {status.notice}")
    client.wait(lambda: all(ticks - 1 in ends for _, ends in spans.values()), "the last tick")

    figures = {}
    print(f"{'ms':12}{'median':>8}{'99th':>8}")
    for name, (starts, ends) in spans.items():
        delays = [ends[tick] - starts[tick] for tick in ends if tick >= WARM_UP]
        figures[name] = 1000 * np.percentile(delays, [50, 99])
    figures["ratio"] = figures["graph"] / figures["empty relay"]
    for name, (median, tail) in figures.items():
        print(f"{name:12}{median:8.2f}{tail:8.2f}")
    gaps = np.diff([messages.nanoseconds(stamp) for stamp in begun]) * 1e-9
    print(
        f"{(gaps > 1.5 * period).sum()} of {len(gaps)} ticks missed (over half a tick late); "
        f"{1 / gaps.mean():.1f} Hz reached"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rate", type=float, default=20.0)
    parser.add_argument("--ticks", type=int, default=600)
    parser.add_argument("--method", default="capable")
    parser.add_argument("--relay", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.relay is not None:
        return relay(options.relay)
    seconds = np.arange(options.ticks) / options.rate
    actions = np.zeros((options.ticks, 7))
    actions[:, :3] = 0.2 * np.cos(np.outer(seconds, [2.3, 3.1, 1.9]))
    # A late tick is to be counted here, and not to end the episode.
    settings = {"action": {"rate": options.rate}, "safety": {"timeout": 2}}
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        policy = write_recording(Path(folder, "sway.npz"), actions)
        arguments = {"policy": policy, "method": options.method, "length": options.ticks}
        graph = stack.enter_context(live_graph(folder, settings=settings, **arguments))
        for hop in range(HOPS):
            command = [sys.executable, __file__, "--relay", str(hop)]
            process = subprocess.Popen(command, env=graph.environment, start_new_session=True)
            stack.enter_context(process)
            stack.callback(process.terminate)
        return measure(graph, 1 / options.rate, options.ticks)


if __name__ == "__main__":
    main()
