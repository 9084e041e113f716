"""Ticks from a bag of our own graph: the very ones that it ran, however long each lasted."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from capable_ros.bags.bag import Bag
from capable_ros.bags.joint_messages import NS
from capable_ros.bags.joint_topics import Choice
from capable_ros.bags.tick_join import PARTS, RecordedTick, TickJoin
from capable_ros.bags.ticks import BagTick, Ticks
from capable_ros.robot import messages
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import JOINTS
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action

_SNAPSHOT = "capable_msgs/msg/Snapshot"
_SAME_RUN = 5 * NS  # a list of faults that is stamped later than this after a tick is not about it


def graph_namespace(bag: Bag, choice: Choice) -> str | None:
    """The recorded graph's, as "" or "/cell". None without one, or if other topics are meant."""

    def meant(given: str | None, namespace: str, *names: str) -> bool:
        return given is None or f"/{given.lstrip('/')}" in [f"{namespace}/{name}" for name in names]

    ran = bag.of_type(_SNAPSHOT, "capable_msgs/msg/JointCommand")
    if bag.of_type("capable_msgs/msg/Episode") and not ran and not choice.command_topic:
        raise UserError(f"{bag.path} holds no commands: no episode ran while it was recorded.")
    found = [
        namespace
        for namespace, _, name in (topic.rpartition("/") for topic in bag.of_type(_SNAPSHOT))
        if name == "snapshot"
        and f"{namespace}/episode" in bag.topics
        and meant(choice.state_topic, namespace, "snapshot", "joint_states")
        and meant(choice.command_topic, namespace, "joint_command")
    ]
    if len(found) > 1:
        names = ", ".join(f"{namespace}/snapshot" for namespace in found)
        raise UserError(f"{bag.path} holds several graphs: {names}. Choose with --state-topic.")
    return found[0] if found else None


def recorded_ticks(bag: Bag, namespace: str, config: Config) -> Ticks:
    topics = {f"{namespace}/{part}": part for part in PARTS if f"{namespace}/{part}" in bag.topics}
    episodes: list[Any] = []
    faults: dict[int, list[Any]] = defaultdict(list)
    for topic, _, data in bag.messages([f"{namespace}/episode", f"{namespace}/faults"]):
        message = bag.decode(topic, data)
        (episodes if topic.endswith("/episode") else faults[message.episode]).append(message)
    episode, notes = episodes[-1], []
    if len({(e.arm, e.period, *e.tool, *e.stiffness) for e in episodes}) > 1:
        notes.append(
            "The arm or its rate changes during the bag; the last one was used throughout."
        )
    prefix, about_the_bag = episode.joint_prefix, len(notes)

    def read() -> Iterator[BagTick]:
        del notes[about_the_bag:]
        before, lost, time, offset = None, 0, 0, bag.start
        for tick in _joined(bag, topics):
            try:
                snapshot = messages.read_snapshot(tick.snapshot)
                action = messages.read_action(tick.action) if tick.action else Action.idle()
                acting = _acting(faults[snapshot.episode], tick.snapshot, prefix)
            except UserError as error:
                raise UserError(f"{bag.path}, tick {tick.snapshot.tick}: {error}") from None
            restart = bool(tick.estimate and tick.estimate.restarted)
            if before is None and tick.estimate and not restart:
                notes.append("The recording began after the live encoder, whose past it lacks.")
            elif before is not None:
                expected = before.tick + 1 if before.episode == snapshot.episode else 0
                lost += max(snapshot.tick - expected, 0)
            offset = min(offset, tick.time - time)  # time carries on after a backward jump
            before, time = snapshot, tick.time - offset
            latent = tick.estimate.latent if tick.estimate and tick.estimate.latent.any() else None
            yield BagTick(time / NS, snapshot, action, restart, latent, acting)
        if lost:
            notes.append(f"Ticks that the recorder missed: {lost}.")

    config = messages.read_config(episode, config)
    return Ticks(
        read=read,
        most=bag.count([f"{namespace}/snapshot"]),
        arm=messages.read_arm(episode),
        config=config.override({"action": {"rate": 1 / episode.period}}),
        joints=tuple(prefix + joint for joint in JOINTS),
        topics={part: topic for topic, part in topics.items()},
        notes=notes,
        has_actions="action" in topics.values(),
        has_faults=bool(faults),
    )


def _joined(bag: Bag, topics: dict[str, str]) -> Iterator[RecordedTick]:
    join = TickJoin(list(topics.values()))
    for topic, time, data in bag.messages(topics):
        yield from join.add(topics[topic], bag.decode(topic, data), time)
    yield from join.finish()


def _acting(lists: list[Any], snapshot: Any, prefix: str) -> tuple[Fault, ...]:
    """From the newest of the episode's lists that holds on this tick."""
    latest = messages.nanoseconds(snapshot.header.stamp) + _SAME_RUN
    for listed in reversed(lists):
        if listed.tick <= snapshot.tick and messages.nanoseconds(listed.header.stamp) < latest:
            return tuple(
                f for f in messages.read_faults(listed, prefix) if f.onset <= snapshot.tick
            )
    return ()
