"""History on a played bag. The encoder gets one tick at a time, so the pace changes nothing."""

import time
from functools import partial
from typing import Any

import numpy as np

from capable_ros.bags.rerun import Rerun, RerunTick
from capable_ros.nodes import bag_topics, convert, topics
from capable_ros.nodes.base import GraphNode, run
from capable_ros.nodes.graph import Arguments
from capable_ros.robot import messages
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action

INPUTS = (
    *(topics.EPISODE, topics.JOINT_STATES, topics.SNAPSHOT, topics.ACTION, topics.ESTIMATE),
    *(topics.CORRECTED_ACTION, topics.JOINT_COMMAND),
)
PLAYED = "bag"  # where the player node publishes them, within the replay's namespace
_QUIET = 1.0  # s without a player or a message, after which the bag has ended


class ReplayNode(GraphNode):
    """Without `bag` it reads the namespace above its own, where `ros2 bag play` publishes."""

    module = "replay_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._source = PLAYED if self.arguments["bag"] else self.get_namespace().rpartition("/")[0]
        self._rerun = Rerun()
        self._awaited = {"recorder"} if self.arguments["record"] else set()
        self._tick: RerunTick | None = None  # the one in flight
        self._episode: Any = None  # the one that the encoder was last given
        self._announced = 0  # ns: when, for as long as the encoder has not taken it up
        self._heard_at: float | None = None
        self._count, self._difference, self._ending = 0, 0.0, False
        self.advertise(topics.EPISODE, topics.SNAPSHOT, topics.ACTION)
        for topic in INPUTS:
            # A bag of joint states that were best-effort is played as such.
            lossy = topic is topics.JOINT_STATES
            qos = bag_topics.deep(topic.kind, topics.SAMPLED if lossy else topic.qos)
            name, callback = f"{self._source}/{topic.name}", partial(self._on_played, topic.name)
            self.create_subscription(topic.kind, name, callback, qos)
        self.listen(topics.ESTIMATE, self._on_estimate)
        self.listen(topics.HEARTBEAT, self._on_heartbeat)
        self.listen(topics.HALT, self._on_halt)
        self._forget: Any = self.create_client(
            topics.RESET_ESTIMATE.kind, topics.RESET_ESTIMATE.name
        )
        self.create_timer(0.2, self._tend)

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        if arguments["method"] == "oracle":
            raise UserError("method 'oracle' is told the true fault, and has no encoder to replay.")

    def _on_played(self, topic: str, message: Any) -> None:
        self._heard_at = time.monotonic()
        self._rerun.add(topic, message)
        self._advance()

    def _on_heartbeat(self, heartbeat: Any) -> None:
        self._awaited.discard(heartbeat.stage)
        if heartbeat.stage != "encoder" or not self._announced:
            return
        fresh = messages.nanoseconds(heartbeat.header.stamp) > self._announced
        if fresh and heartbeat.episode == self._episode.episode:
            if heartbeat.problem:
                raise UserError(f"encoder: {heartbeat.problem}")
            self._announced = 0
            self._hand_over()

    def _on_halt(self, halt: Any) -> None:
        raise UserError(f"{halt.stage}, at tick {halt.tick}: {halt.reason}")

    def _on_estimate(self, estimate: Any) -> None:
        tick = self._tick
        if not tick or (estimate.episode, estimate.tick) != (
            tick.episode.episode,
            tick.snapshot.tick,
        ):
            return
        live = tick.recorded.estimate
        if live and len(live.latent) == len(estimate.latent):
            difference = np.abs(np.subtract(estimate.latent, live.latent)).max(initial=0.0)
            self._difference = max(self._difference, difference)
        self._tick, self._count = None, self._count + 1
        self._advance()

    def _advance(self) -> None:
        if self._tick or self._awaited or not self._forget.service_is_ready():
            return
        self._tick = self._rerun.step()
        if self._tick is None:
            if self._ending:
                self.get_logger().info(
                    f"replayed {self._count} ticks; the latent is at most "
                    f"{self._difference:.1e} from the recorded one"
                )
                raise SystemExit(0)
        elif self._tick.episode is self._episode:
            self._hand_over()
        else:
            self._check_no_driver()
            self._episode, self._announced = self._tick.episode, self.get_clock().now().nanoseconds
            self._writers[topics.EPISODE].publish(self._episode)

    def _hand_over(self) -> None:
        assert self._tick
        live = self._tick.recorded.estimate
        if live and live.restarted and self._count:
            reset = self._forget.call_async(topics.RESET_ESTIMATE.kind.Request())
            reset.add_done_callback(lambda _: self._publish())
        else:
            self._publish()

    def _publish(self) -> None:
        assert self._tick
        recorded, snapshot = self._tick.recorded, self._tick.snapshot
        header, when = (
            recorded.snapshot.header,
            {"episode": snapshot.episode, "tick": snapshot.tick},
        )
        fields = convert.snapshot_fields(snapshot, self._episode.joint_prefix)
        self.send(
            topics.SNAPSHOT, header, state_stamp=recorded.snapshot.state_stamp, **when, **fields
        )
        action = messages.read_action(recorded.action) if recorded.action else Action.idle()
        self.send(topics.ACTION, header, **when, **convert.action_fields(action))

    def _tend(self) -> None:
        self._check_no_driver()
        quiet = self._heard_at is not None and time.monotonic() - self._heard_at > _QUIET
        if quiet and not self._ending and not self.count_publishers(f"{self._source}/snapshot"):
            self._rerun.finish()
            self._ending = True
        self._advance()

    def _check_no_driver(self) -> None:
        if self.count_publishers(topics.DRIVER_STATUS.name):
            raise UserError(f"a live graph runs in {self.get_namespace()}. Give another namespace.")


def main() -> int:
    return run(ReplayNode)


if __name__ == "__main__":
    raise SystemExit(main())
