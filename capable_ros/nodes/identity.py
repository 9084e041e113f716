"""What the results of trials depend on, as the running graph has it. Reading changes nothing."""

from capable_ros.nodes import topics
from capable_ros.nodes.client import GraphClient


class GraphIdentity:
    def __init__(self, client: GraphClient, task: str) -> None:
        self._client, self._task = client, task
        self._episodes = client.record(topics.EPISODE)
        self._instructions = client.record(topics.INSTRUCTION)
        client.wait(
            lambda: self._episodes and self._instructions,
            "the graph. Check that it runs, with this namespace, ROS_DOMAIN_ID and discovery",
        )

    def announced(self) -> dict[str, object]:
        """The part that needs no node to answer."""
        episode = self._episodes[-1]
        return {
            "arm": episode.arm,
            "speed_scale": episode.speed_scale,
            f"instruction of {self._task}": self._instructions[-1].value or episode.instruction,
        }

    def read(self) -> dict[str, object]:
        argument = self._client.argument
        # Only the node that serves two drivers has that argument.
        driver = argument("driver", "driver")
        return {
            "driver": driver or ("sim" if self._episodes[-1].task else "franka_ros2"),
            "checkpoint": argument("encoder", "checkpoint"),
            f"policy of {self._task}": argument("vla", "policy"),
            **self.announced(),
        }
