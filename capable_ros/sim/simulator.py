"""A LIBERO scene that takes joint references, as the real arm does."""

from collections.abc import Iterable
from typing import ClassVar

import mujoco
import numpy as np
from pydantic import Field

from capable_ros.control.libero_response import LiberoResponse
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm, hand_tool
from capable_ros.robot.faults import Fault
from capable_ros.robot.settings import Config, Settings
from capable_ros.robot.types import ArmState, JointCommand
from capable_ros.sim.faults import PhysicalFaults, draw_onsets
from capable_ros.sim.scene import Scene
from capable_ros.sim.servo import Servo
from capable_ros.sim.state import IDLE_STEPS, SceneState, Start

GRIP_SITE = 0.0965  # m from the flange to the point that LIBERO controls


def simulated_arm() -> Arm:
    return Arm.load("panda", hand_tool(GRIP_SITE))


class SimSettings(Settings):
    section: ClassVar[str] = "sim"

    timestep: float = Field(ge=0.0005, le=0.01, description="Physics step, s. LIBERO's is 0.002.")
    sleep: bool = Field(description="Skip the contacts of resting objects that nothing is near.")


class Simulator:
    def __init__(self, scene: Scene, config: Config) -> None:
        self.scene = scene
        self.arm = simulated_arm()
        self._settings = config.get(SimSettings)
        self._space = config.get(ActionSpace)
        self._servo = Servo(scene, self.arm, self._space.period)
        self._idle = LiberoResponse(self.arm, self._space.period)
        self._home_position = self._idle.position
        self._physics = PhysicalFaults(scene, self._servo.actuators)
        self._start = Start(scene.task)
        self.faults: tuple[Fault, ...] = ()  # this episode's, with their onsets drawn
        self.tick = 0
        self.collided = False  # whether an arm link has touched the scene in this episode
        self._satisfied: tuple[bool, ...] = ()

    def reset(self, start: Start, faults: Iterable[Fault] = ()) -> ArmState:
        """Loads `start`, and lets the scene settle on a healthy arm as LIBERO's protocol does."""
        scene, period = self.scene, self._space.period
        scene.load(start)
        scene.model.opt.timestep = period / max(1, round(period / self._settings.timestep))
        scene.model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_SENSOR)
        self._servo.reset()
        self._physics.reset()
        self._idle.reset(self.state().q, facing_home=True)
        # On its first step LIBERO's controller still aims at the pose that it was made in.
        deltas = np.zeros((IDLE_STEPS, 6))
        deltas[0, :3] = self._home_position - self._idle.position
        for delta in deltas:
            before = self._idle.posture
            self._idle.step(delta)
            after = self._idle.posture
            self._advance(JointCommand(after, (after - before) / period, start.gripper))
        self._start, self.faults, self.tick = start, draw_onsets(faults, start), 0
        self.collided = False
        return self.state()

    def step(self, command: JointCommand) -> ArmState:
        for fault in self.faults:
            if fault.onset == self.tick:
                self._physics.apply(fault)
        self._advance(command)
        self._physics.check_drift()
        self.collided = self.collided or self.scene.arm_touches_scene()
        self.tick += 1
        return self.state()

    def pass_time(self, command: JointCommand) -> ArmState:
        """A step that is no tick of the episode, as while a driver holds the arm."""
        self._advance(command)
        return self.state()

    def state(self) -> ArmState:
        scene = self.scene
        qpos = scene.data.qpos
        return ArmState(
            qpos[scene.qpos], scene.data.qvel[scene.dofs], qpos[scene.finger_qpos] * (1, -1)
        )

    def scene_state(self) -> SceneState:
        return self.scene.state(self._start, self._satisfied)

    @property
    def success(self) -> bool:
        return all(self._satisfied)

    @property
    def lock_drift(self) -> float:
        """The farthest that a physically locked joint has moved in this episode, rad."""
        return self._physics.drift

    def _advance(self, command: JointCommand) -> None:
        scene = self.scene
        if self._settings.sleep:
            scene.sleep.step(self._space.period)
        self._servo.step(command)
        self._satisfied = tuple(scene.holds(goal) for goal in scene.goals)
