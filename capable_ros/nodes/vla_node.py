"""Runs the frozen policy, and publishes one action for each snapshot."""

from functools import partial
from typing import Any

import numpy as np

from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.camera_feeds import LiveCameras, SimulatedCameras
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.inference_status import InferenceStatus
from capable_ros.nodes.policy_checks import check_instruction, observable_policy
from capable_ros.nodes.stage import StageNode
from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.chunking import ChunkedPolicy
from capable_ros.policies.registry import check_policy, is_plugin
from capable_ros.policies.scheduling import InferenceReport, ScheduledPolicy
from capable_ros.policies.settings import CameraSettings, InferenceSettings
from capable_ros.policies.worker import Worker
from capable_ros.robot import messages
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task, parse_task


class VlaNode(StageNode):
    module = "vla_node"
    settings = (ActionSpace, InferenceSettings, CameraSettings)

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._stage: ChunkedPolicy | ScheduledPolicy | None = None
        self._start: Start | None = None
        self._served: set[Task] = set()  # the tasks on which the policy has acted
        self._instruction: str = self.arguments["instruction"]  # empty for the task's own
        self._task = ""  # the one that the instruction is for
        self._recalled = self._instructed = False  # the driver's copy has come; a newer one has
        self._cameras: LiveCameras | SimulatedCameras | None = None
        self._rendered = ""  # the task whose scene the cameras node has loaded
        self._unanswered: tuple[Any, ...] = ()  # in lockstep, the tick that waits for a reply
        self._status = InferenceStatus(self.get_namespace())
        self._worker = Worker(self.create_guard_condition(self._on_reply).trigger)
        self.advertise(topics.ACTION, topics.DIAGNOSTICS, topics.INSTRUCTION)
        self.listen(topics.KEPT_INSTRUCTION, self._on_kept)
        self.serve(topics.SET_INSTRUCTION, self._on_instruction)
        self.create_timer(1.0, self._diagnose)

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        super().preflight(arguments, config)
        name, task = arguments["policy"], parse_task(arguments["task"])
        if arguments["instruction"]:
            check_instruction(arguments["instruction"], name)
        if is_plugin(name):  # making it may load a model, which once is enough
            check_policy(name, config, [task])
        else:
            start = Start(task, arguments["start_state"], arguments["seed"])
            observable_policy(name, config, start if arguments["driver"] == "sim" else None).close()

    def begin(self) -> None:
        episode, start, name = (
            self.episode,
            convert.read_start(self.episode),
            self.arguments["policy"],
        )
        self._keep_instruction()
        if start:
            check_policy(name, self.config, [*self._served, start.task])
        if self._stage is None or (start != self._start and not is_plugin(name)):
            self._adopt(observable_policy(name, self.config, start), start)
        assert self._stage is not None
        self._start, self._unanswered = start, ()
        if self._stage.policy.reads_scene and start:
            from capable_ros.sim.scene import load_scene

            load_scene(start.task)  # now, and not on the first tick
        if isinstance(self._stage, ScheduledPolicy):
            self._stage.reset(None if episode.lockstep else episode.period / episode.speed_scale)
        else:
            self._stage.reset()
        if isinstance(self._cameras, SimulatedCameras) and not self._has_scene():
            self._cameras.request(self.header(), episode.episode, 0)
        self._status.begin()

    def prepared(self) -> bool:
        return self._recalled and self._has_scene()

    def _has_scene(self) -> bool:
        return (
            not isinstance(self._cameras, SimulatedCameras) or self._rendered == self.episode.task
        )

    def halt(self, reason: str, error: bool = True) -> None:
        super().halt(reason, error)
        self._unanswered = ()
        if error:
            self._status.failure = reason
            self._diagnose()

    def close(self) -> None:
        if isinstance(self._stage, ScheduledPolicy):
            self._stage.flush()
        if self._stage:
            self._stage.policy.close()

    def _adopt(self, policy: Policy, start: Start | None) -> None:
        if self._stage is None:
            scene = [topics.SCENE_STATE] if policy.reads_scene else []
            self.join([topics.SNAPSHOT, *scene], self._step)
            settings = self.config.get(CameraSettings)
            if policy.cameras and start:
                self._cameras = SimulatedCameras(self, policy.cameras, settings, self._on_images)
            elif policy.cameras:
                self._cameras = LiveCameras(self, policy.cameras, settings)
        self.close()
        inference = self.config.get(InferenceSettings)
        self._stage = (
            ScheduledPolicy(policy, inference, self._worker.submit)
            if policy.slow or policy.cameras
            else ChunkedPolicy(policy)
        )

    def _step(self, snapshot: Any, scene: Any = None) -> None:
        assert self._stage is not None
        action = self._stage.step(partial(self._observe, snapshot, scene))
        self._unanswered = ()
        if action is None:
            self.halt("the policy has ended", error=False)
        elif action.waiting and self.episode.lockstep:
            self._unanswered = (snapshot, scene)
        else:
            self.answer(topics.ACTION, snapshot, convert.action_fields(action))
            if self._start and not action.waiting:
                self._served.add(self._start.task)

    def _observe(self, snapshot: Any, scene: Any) -> Observation:
        """Runs on the worker's thread whenever there are cameras to wait for."""
        episode, images = self.episode, {}
        if isinstance(self._cameras, SimulatedCameras):
            # Short of the scheduler's limit, so that a late image is not blamed on the server.
            limits = self.config.get(InferenceSettings)
            patience = limits.timeout if episode.lockstep else 0.9 * limits.resume_within
            images = self._cameras.pictures(snapshot, patience)
        elif self._cameras:
            images = self._cameras.pictures()
        return Observation(
            messages.read_snapshot(snapshot),
            self._instruction or episode.instruction,
            np.array(episode.base_position),
            images,
            convert.read_scene(scene, self._start) if scene and self._start else None,
        )

    def _on_reply(self) -> None:
        if self._unanswered:
            self.guarded(self._step, *self._unanswered)

    def _on_images(self) -> None:
        if not self._has_scene():
            self._rendered = self.episode.task
            self.beat()

    def _on_kept(self, kept: Any) -> None:
        if self._recalled:
            return
        if (kept.key or kept.value) and not self._instructed:
            self._task, self._instruction = kept.key, kept.value
        self._recalled = True
        self._keep_instruction()
        self.beat()

    def _keep_instruction(self) -> None:
        """Drops an instruction for another task, and gives the driver a copy for a restart."""
        if not self.episode.episode:
            return
        if self._task not in ("", self.episode.task):
            self._instruction = ""
        self._task = self.episode.task
        if self._recalled:
            kept = topics.INSTRUCTION.kind(key=self._task, value=self._instruction)
            self.publish(topics.INSTRUCTION, kept)

    def _on_instruction(self, request: Any) -> str:
        check_instruction(request.instruction, self.arguments["policy"])
        self._instruction, self._instructed = request.instruction, True
        self._keep_instruction()
        if isinstance(self._stage, ScheduledPolicy):
            self._stage.flush()
            self._on_reply()
        return f"the instruction is now {self._instruction!r}"

    def _diagnose(self) -> None:
        if (stage := self._stage) is None:
            return
        report = (
            stage.report
            if isinstance(stage, ScheduledPolicy)
            else InferenceReport(clipped=stage.clipped)
        )
        for warning in self._status.update(report):
            self.get_logger().warning(warning)
        status = self._status.status(self._instruction or self.episode.instruction)
        self.send(topics.DIAGNOSTICS, status=[status])


def main() -> int:
    return run(VlaNode)


if __name__ == "__main__":
    raise SystemExit(main())
