"""Plays the inputs of a replay from the bag that `bag` names, and nothing that a driver reads."""

from pathlib import Path
from typing import Any

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_topics import Choice
from capable_ros.bags.recorded import graph_namespace
from capable_ros.nodes import topics
from capable_ros.nodes.base import GraphNode, run
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.playback import Playback
from capable_ros.nodes.recording import JOINT_STATE_TOPICS
from capable_ros.nodes.replay_node import INPUTS, PLAYED
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config


class PlayerNode(GraphNode):
    module = "player_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._bag = _open(self.arguments)
        for note in self._bag.notes:
            self.get_logger().warning(note)
        names = _names(self._bag)
        self._playback = Playback(self, self._bag, names, "clock", self.arguments["rate"])
        self._heard = self._started = False
        self.create_timer(0.3, self._tend)

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        with _open(arguments) as bag:
            _names(bag)

    def close(self) -> None:
        self._bag.close()

    def _tend(self) -> None:
        # One period after the readers were found, they have found this node too.
        if self._heard and not self._started:
            self._started = True
            self._playback.start()
        self._heard = all(p.get_subscription_count() for p in self._playback.publishers.values())
        if self._playback.done:
            raise SystemExit(0)


def _open(arguments: Arguments) -> Bag:
    return Bag(Path(arguments["bag"]).expanduser())


def _names(bag: Bag) -> dict[str, str]:
    namespace = graph_namespace(bag, Choice())
    held = {name.removeprefix(f"{namespace}/"): name for name in bag.topics}
    needed = [topic.name for topic in INPUTS if topic is not topics.JOINT_STATES]
    if missing := ", ".join(name for name in needed if namespace is None or name not in held):
        raise UserError(
            f"{bag.path} is no recording of a run of this graph: it lacks {missing}.\n"
            "`capable bag eval` takes other stacks' bags."
        )
    states = [held[name] for name in JOINT_STATE_TOPICS if name in held][:1]
    names = {held[name]: f"{PLAYED}/{name}" for name in needed}
    return names | dict.fromkeys(states, f"{PLAYED}/{topics.JOINT_STATES.name}")


def main() -> int:
    return run(PlayerNode)


if __name__ == "__main__":
    raise SystemExit(main())
