"""Runs the frozen policy, and publishes one action for each snapshot."""

from typing import Any

import numpy as np

from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.stage import StageNode
from capable_ros.policies.base import Observation
from capable_ros.policies.chunking import ChunkedPolicy
from capable_ros.policies.registry import make_policy
from capable_ros.robot import messages
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import parse_task


class VlaNode(StageNode):
    module = "vla_node"
    settings = (ActionSpace,)

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._chunks: ChunkedPolicy | None = None
        self._start: Start | None = None
        self.advertise(topics.ACTION)

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        super().preflight(arguments, config)
        start = Start(parse_task(arguments["task"]), arguments["start_state"], arguments["seed"])
        simulated = arguments["driver"] == "sim"
        policy = make_policy(arguments["policy"], config, start if simulated else None)
        policy.close()
        if policy.reads_scene and not simulated:
            raise UserError(
                f"policy {arguments['policy']!r} reads the scene: it needs driver:=sim."
            )

    def begin(self) -> None:
        start = convert.read_start(self.episode)
        if self._chunks is None or start != self._start:
            policy = make_policy(self.arguments["policy"], self.config, start)
            if policy.reads_scene:
                if start is None:
                    raise UserError("the policy reads the scene, so it needs the simulator.")
                from capable_ros.sim.scene import load_scene

                load_scene(start.task)  # now, and not on the first tick
            if self._chunks is None:
                scene = [topics.SCENE_STATE] if policy.reads_scene else []
                self.join([topics.SNAPSHOT, *scene], self._step)
            self.close()
            self._chunks, self._start = ChunkedPolicy(policy), start
        self._chunks.reset()

    def close(self) -> None:
        if self._chunks:
            self._chunks.policy.close()

    def _step(self, snapshot: Any, scene: Any = None) -> None:
        assert self._chunks is not None
        action = self._chunks.step(lambda: self._observe(snapshot, scene))
        if action is None:
            self.halt("the policy has ended", error=False)
        else:
            self.answer(topics.ACTION, snapshot, convert.action_fields(action))

    def _observe(self, snapshot: Any, scene: Any) -> Observation:
        return Observation(
            messages.read_snapshot(snapshot),
            self.episode.instruction,
            np.array(self.episode.base_position),
            scene=convert.read_scene(scene, self._start) if scene and self._start else None,
        )


def main() -> int:
    return run(VlaNode)


if __name__ == "__main__":
    raise SystemExit(main())
