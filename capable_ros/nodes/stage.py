"""What the nodes of a tick's stages share: episodes, joined inputs, heartbeats and halting."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from capable_msgs.msg import Episode
from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import GraphNode
from capable_ros.nodes.join import Join
from capable_ros.nodes.topics import Topic
from capable_ros.robot import messages
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError

HEARTBEAT_PERIOD = 0.05  # s of the wall clock, whatever the speed scale
LOCKSTEP_HEARTBEAT_PERIOD = 0.5  # nothing moves while a stage is late, so nothing times them


@dataclass(frozen=True, slots=True)
class Read:
    """A tick's message, with its content as a stage takes it."""

    header: Any
    episode: int
    tick: int
    value: Any


class StageNode(GraphNode):
    """Heartbeats come from the thread that runs the stage, so a stage that hangs falls silent."""

    arm: Arm  # as the driver found it; the same object until it or `config` changes

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.episode = Episode()  # number 0: the driver has not spoken yet
        self.tick = 0  # the last one handled
        self.method_name = ""
        self._problem = ""
        self._own_config = self.config
        self._described: tuple[Any, ...] = ()
        self._joins: list[Join] = []
        self.advertise(topics.HEARTBEAT, topics.HALT)
        self.listen(topics.EPISODE, self._on_episode)
        self._heartbeat = self.create_timer(LOCKSTEP_HEARTBEAT_PERIOD, self.beat)

    @property
    def prefix(self) -> str:
        return str(self.episode.joint_prefix)

    def begin(self) -> None:
        """Prepares for `self.episode`. It may take long; a UserError refuses the start."""

    def prepared(self) -> bool:
        """Whether all that the episode needs has arrived. Call `beat` when that changes."""
        return True

    def join(
        self,
        inputs: Sequence[Topic],
        callback: Callable[..., None],
        read: Callable[[Any], Any] | None = None,
        early: Callable[[Any], None] | None = None,
    ) -> None:
        """Calls back once a tick with one message from each input. A UserError halts.

        While the others are on their way, `read` converts the first input into a `Read`, and
        `early` is given it, once a tick too.
        """

        def add(position: int, message: Any) -> None:
            if read and position == 0:
                message = Read(message.header, message.episode, message.tick, read(message))
            for join in joins if position == 0 else joins[-1:]:
                join.add(position, message)

        def step(*joined: Any) -> None:
            self.tick = joined[0].tick
            self.guarded(callback, *joined)

        joins = [Join(1, partial(self.guarded, early))] if early else []
        joins.append(Join(len(inputs), step))
        self._joins += joins
        for position, topic in enumerate(inputs):
            self.listen(topic, partial(self.guarded, add, position))
        if self.episode.episode:
            for join in joins:
                join.begin(self.episode.episode)

    def answer(self, topic: Topic, source: Any, fields: convert.Fields) -> None:
        """Publishes this stage's output for the tick of the message `source`."""
        self.send(topic, source.header, episode=source.episode, tick=source.tick, **fields)

    def guarded(self, callback: Callable[..., None], *arguments: Any) -> None:
        try:
            callback(*arguments)
        except UserError as error:
            self.halt(str(error))

    def halt(self, reason: str, error: bool = True) -> None:
        """Has the driver end the episode. Only a new start moves the arm again."""
        for join in self._joins:
            join.pause()
        when = {"episode": self.episode.episode, "tick": self.tick}
        self.send(topics.HALT, None, stage=self.role, reason=reason, error=error, **when)

    def beat(self) -> None:
        self.send(
            topics.HEARTBEAT,
            stage=self.role,
            pid=os.getpid(),
            episode=self.episode.episode if self.prepared() else 0,
            tick=self.tick,
            method=self.method_name,
            problem=self._problem,
        )

    def _on_episode(self, episode: Episode) -> None:
        self.episode, self.tick = episode, 0
        period = LOCKSTEP_HEARTBEAT_PERIOD if episode.lockstep else HEARTBEAT_PERIOD
        self._heartbeat.timer_period_ns = int(period * 1e9)
        self._heartbeat.reset()
        for join in self._joins:
            join.pause()
        try:
            described = (episode.arm, *episode.tool, *episode.stiffness, episode.settings)
            if described != self._described:
                self.config = messages.read_config(episode, self._own_config)
                self.arm, self._described = messages.read_arm(episode), described
            self.begin()
        except UserError as error:
            self._problem = str(error)
        else:
            self._problem = ""
            for join in self._joins:
                join.begin(episode.episode)
        self.beat()
