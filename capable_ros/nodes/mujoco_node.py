"""The driver of a LIBERO scene in MuJoCo."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.driver import FINISHED, RUNNING, DriverNode
from capable_ros.nodes.graph import Arguments, typed
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import DOF
from capable_ros.robot.settings import Config
from capable_ros.robot.types import GRIPPER_KEEP, GRIPPER_OPEN, JointCommand
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import parse_task

try:
    from capable_ros.sim.scene import load_scene
    from capable_ros.sim.simulator import SimSettings, Simulator
except ModuleNotFoundError as error:
    raise UserError(
        f"driver:=sim needs {error.name}: run `make setup`, or install capable_ros[sim]."
    ) from None

_SETTLE_TICKS = 5  # simulated at once when the arm is told to hold
_RELEASE_TICKS = 20  # in which the fingers open fully
_PATIENCE = 2.0  # ticks without a reference, after which real time goes on with the arm held


class MujocoNode(DriverNode):
    """Each reference advances the scene by one tick. Between episodes the scene stands still."""

    module = "mujoco_node"
    settings = (*DriverNode.settings, SimSettings)
    _held: JointCommand | None  # keeps the last reference; None while at rest

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        arguments = self.arguments
        self.lockstep, self._autostart = arguments["lockstep"], arguments["autostart"]
        # Recordings were made after idle steps of seven zeros.
        gripper = GRIPPER_KEEP if arguments["policy"].startswith("recorded:") else GRIPPER_OPEN
        task = parse_task(arguments["task"])
        self._load(Start(task, arguments["start_state"], arguments["seed"], gripper))
        self.arm, self.prefix = self.simulator.arm, f"{self.simulator.arm.name}_"
        self._stepped_at = 0.0
        self.advertise(topics.SCENE_STATE)
        self.open()
        self.publish_state(self.simulator.state())
        self._publish_scene()

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        super().preflight(arguments, config)
        parse_task(arguments["task"])

    def default_length(self) -> int:
        return self._start.task.max_steps

    def sense(self) -> None:
        state = self.state
        self.guard.states.observe(time.monotonic(), self.status.robot_time, state.q, state.dq)

    def follow(self, command: JointCommand) -> None:
        self._step(command, counts=self.status.state == RUNNING)
        self._publish_scene()
        if self.simulator.success and self.status.state == RUNNING:
            self.status.success = True
            self.stop("the task is done", FINISHED)

    def hold(self) -> None:
        if self._held is not None:
            for _ in range(_SETTLE_TICKS):
                self._step(self._held)
            self._held = None

    def release(self) -> None:
        command = JointCommand(self.state.q, np.zeros(DOF), GRIPPER_OPEN)
        for _ in range(_RELEASE_TICKS):
            self._step(command)
        self._held = None
        self._publish_scene()

    def prepare_start(self) -> None:
        if self.status.state == FINISHED or self.simulator.success:
            self._load(self._start)
        self.publish_state(self.simulator.state())

    def prepare_reset(self, request: Any) -> None:
        task = parse_task(request.task) if request.task else self._start.task
        index = self._start.index if request.start_state == -1 else request.start_state
        self._load(replace(self._start, task=task, index=typed("start_state", index)))

    def episode_fields(self) -> convert.Fields:
        scene = self.simulator.scene
        return convert.start_fields(self._start, scene.instruction, scene.base_position)

    def planned_faults(self) -> Sequence[Fault]:
        # After a stop, the next episode goes on in the same scene and counts its ticks anew.
        past = self.simulator.tick
        return [replace(f, onset=max(0, f.onset - past)) for f in self.simulator.faults]

    def on_running(self) -> None:
        self.publish_state(self.simulator.state())
        self._publish_scene()

    def watch(self) -> None:
        starved = time.monotonic() - self._stepped_at > _PATIENCE * self.interval
        if self.status.state == RUNNING and not self.lockstep and starved and self._held:
            self.status.overridden = True
            self._step(self._held)
        else:
            self.publish_state(self.simulator.state())
        if not self.active and self._shown != self.status.episode:
            self._publish_scene()
        super().watch()
        if self._autostart and self.status.ready:
            self._autostart = False
            self.start()

    def _load(self, start: Start) -> None:
        self.simulator = Simulator(load_scene(start.task), self.config)
        self.simulator.reset(start, self.faults)
        self._start = start
        self._held = None

    def _step(self, command: JointCommand, counts: bool = False) -> None:
        """Only an episode's ticks count towards a fault's onset."""
        simulator = self.simulator
        self.publish_state(simulator.step(command) if counts else simulator.pass_time(command))
        self._held = JointCommand(command.position, np.zeros(DOF), GRIPPER_KEEP)
        self._stepped_at = time.monotonic()
        self.status.robot_time += self.period

    def _publish_scene(self) -> None:
        self._shown = self.status.episode
        fields = convert.scene_fields(self.simulator.scene_state())
        self.send(topics.SCENE_STATE, episode=self._shown, tick=self.status.tick, **fields)


def main() -> int:
    return run(MujocoNode)


if __name__ == "__main__":
    raise SystemExit(main())
