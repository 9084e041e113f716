"""Which stages are alive and ready, from their heartbeats."""

import math
from collections.abc import Sequence
from typing import Any

GONE_AFTER = 2.0  # s of silence, after which a stage no longer counts as ready
# s for a restarted stage to be sure of its inputs. A writer that missed it at first offers its kept
# messages again after Fast DDS's heartbeat period of 3 s, and new ones queue behind those.
_REJOIN = 3.2


class Roster:
    def __init__(self, stages: Sequence[str]) -> None:
        self.stages = stages
        self.heartbeats: dict[str, Any] = {}
        self.heard: dict[str, float] = {}  # when, by the monotonic clock
        self._replaced: dict[str, int] = {}  # the process that each stage's present one followed
        self._restarted: dict[str, float] = {}  # when
        self._doubled: dict[str, float] = {}  # when a stage last went back to that process

    def hear(self, heartbeat: Any, now: float) -> bool:
        """Whether it comes from another process than the stage's last heartbeat did."""
        stage = heartbeat.stage
        if stage not in self.stages:
            return False
        before = self.heartbeats.get(stage, heartbeat)
        self.heartbeats[stage], self.heard[stage] = heartbeat, now
        if before.pid == heartbeat.pid:
            return False
        if self._replaced.get(stage) == heartbeat.pid:
            self._doubled[stage] = now
        self._replaced[stage], self._restarted[stage] = before.pid, now
        return True

    def problem(self, episode: int, now: float) -> str:
        """What keeps `episode` from running and will not pass by waiting; else nothing."""
        for stage, when in self._doubled.items():
            if now - when < GONE_AFTER:
                return f"two {stage} nodes are running: give each graph its own namespace"
        current = {stage: b for stage, b in self.heartbeats.items() if b.episode == episode}
        for stage, heartbeat in current.items():
            if heartbeat.problem:
                return f"{stage}: {heartbeat.problem}"
        methods = {stage: beat.method for stage, beat in current.items() if beat.method}
        if len(set(methods.values())) > 1:
            listed = ", ".join(f"{stage} has {method}" for stage, method in methods.items())
            return f"the stages' methods differ: {listed}"
        return ""

    def awaited(self, episode: int, now: float) -> list[str]:
        """The stages that are silent, have only just restarted, or have not taken up `episode`."""
        return [
            stage
            for stage in self.stages
            if stage not in self.heard
            or now - self.heard[stage] > GONE_AFTER
            or now - self._restarted.get(stage, -math.inf) < _REJOIN
            or self.heartbeats[stage].episode != episode
        ]
