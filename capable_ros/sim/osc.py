"""A LIBERO scene under LIBERO's own controller and `env.step`: the paper's protocol."""

from collections.abc import Iterable

import numpy as np

from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault
from capable_ros.robot.settings import Config
from capable_ros.robot.types import ACTION_SIZE, ArmState, Array
from capable_ros.sim.faults import PhysicalFaults, draw_onsets
from capable_ros.sim.scene import Scene
from capable_ros.sim.simulator import simulated_arm
from capable_ros.sim.state import IDLE_STEPS, SceneState, Start

LIBERO_SPACE = ActionSpace(
    frame="base", translation_scale=0.05, rotation_scale=0.5, rate=20.0, response="libero"
)


def check_osc(config: Config, faults: Iterable[Fault]) -> None:
    """Refuses what LIBERO's controller would silently ignore."""
    if config.get(ActionSpace) != LIBERO_SPACE:
        raise UserError("controller osc takes LIBERO's actions only: drop the 'action' settings.")
    if any(fault.family == "softlock" for fault in faults):
        raise UserError("controller osc has no joint reference for a softlock to hold: use lock.")


class OscSimulator:
    """Like `Simulator`, but it takes actions. Its scene is made with `servo=False`."""

    def __init__(self, scene: Scene, config: Config) -> None:
        self.scene, self._config = scene, config
        self.arm = simulated_arm()
        (self._robot,) = scene.env.robots
        motors = [scene.model.actuator(name).id for name in self._robot.robot_model.actuators]
        self._physics = PhysicalFaults(scene, np.array(motors))
        self._start = Start(scene.task)
        self.faults: tuple[Fault, ...] = ()
        self.tick = 0
        self.collided = self.success = False

    def reset(self, start: Start, faults: Iterable[Fault] = ()) -> ArmState:
        self._start, self.faults, self.tick = start, draw_onsets(faults, start), 0
        check_osc(self._config, self.faults)
        # What upstream's slow rebuild leaves: a controller made at home, and an idle gripper.
        self.scene.env.sim.reset()
        self._robot.reset(deterministic=True)
        self._robot.gripper.current_action = np.zeros(1)
        self.scene.load(start)
        self._physics.reset()
        idle = np.zeros(ACTION_SIZE)
        idle[6] = start.gripper
        for _ in range(IDLE_STEPS):
            self.scene.env.step(idle)
        self.collided = self.success = False
        return self.state()

    def step(self, action: Array) -> ArmState:
        for fault in self.faults:
            if fault.onset == self.tick:
                self._physics.apply(fault)
        self.success = bool(self.scene.env.step(action)[2])
        self._physics.check_drift()
        self.collided = self.collided or self.scene.arm_touches_scene()
        self.tick += 1
        return self.state()

    def state(self) -> ArmState:
        scene, qpos = self.scene, self.scene.data.qpos
        fingers = qpos[scene.finger_qpos] * (1, -1)
        return ArmState(qpos[scene.qpos], scene.data.qvel[scene.dofs], fingers)

    def scene_state(self) -> SceneState:
        return self.scene.state(self._start, tuple(map(self.scene.holds, self.scene.goals)))

    @property
    def lock_drift(self) -> float:
        return self._physics.drift
