"""The joint position servo and the gripper, as MuJoCo actuators."""

import mujoco
import numpy as np

from capable_ros.robot.arm import Arm
from capable_ros.robot.types import Array, JointCommand
from capable_ros.sim.mjcf import ARM_JOINTS, FINGER_JOINTS
from capable_ros.sim.scene import Scene

FINGER_SPEED = 0.1  # m/s: robosuite's ramp of each finger's target
_CLOSING = np.array([-1.0, 1.0])


class Servo:
    """Critically damped joint impedance, with gravity and the reference's inertia fed forward."""

    def __init__(self, scene: Scene, arm: Arm, period: float) -> None:
        self._scene, self._period = scene, period
        model = scene.model
        self.actuators = np.array([model.actuator(f"{joint}_servo").id for joint in ARM_JOINTS])
        self._fingers = np.array([model.actuator(f"{joint}_servo").id for joint in FINGER_JOINTS])
        self._targets = model.actuator_actadr[self.actuators]
        self._stiffness = arm.stiffness
        self._damping = 2 * np.sqrt(arm.stiffness * model.dof_M0[scene.dofs])
        self._acceleration, self._inertial = np.zeros((2, model.nv))

    def reset(self) -> None:
        model, data = self._scene.model, self._scene.data
        motors = [model.actuator(f"robot0_torq_j{n + 1}").id for n in range(len(ARM_JOINTS))]
        self._set_gains(self.actuators, self._stiffness, self._damping)
        model.actuator_forcerange[self.actuators] = model.actuator_ctrlrange[motors]
        # Our finger servos take over the gains of robosuite's, which fall silent.
        theirs = [model.actuator(f"gripper0_gripper_finger_joint{n}").id for n in (1, 2)]
        self._set_gains(self._fingers, model.actuator_gainprm[theirs, 0], np.zeros(2))
        model.actuator_forcerange[self._fingers] = model.actuator_forcerange[theirs]
        model.actuator_actrange[self._fingers] = model.actuator_ctrlrange[theirs]
        model.actuator_actlimited[self._fingers] = True
        model.actuator_group[theirs] = 1
        model.opt.disableactuator = 1 << 1
        data.act[model.actuator_actadr[self._fingers]] = model.actuator_ctrlrange[theirs].mean(1)
        self._reference = data.qpos[self._scene.qpos]
        self._velocity = np.zeros(len(ARM_JOINTS))

    def step(self, command: JointCommand) -> None:
        """Advances the scene by one tick, with the reference moving evenly to `command`."""
        model, data = self._scene.model, self._scene.data
        self._acceleration[self._scene.dofs] = (command.velocity - self._velocity) / self._period
        mujoco.mj_mulM(model, data, self._inertial, self._acceleration)
        # Feedforward enters as a lead of the target, so that the torque limit bounds it too.
        feedforward = command.velocity * self._damping + self._inertial[self._scene.dofs]
        lead = feedforward / self._stiffness
        data.act[self._targets] = self._reference + lead
        data.ctrl[self.actuators] = (command.position - self._reference) / self._period
        data.ctrl[self._fingers] = _CLOSING * (FINGER_SPEED * np.sign(command.gripper))
        mujoco.mj_step(model, data, round(self._period / model.opt.timestep))
        self._reference, self._velocity = command.position, command.velocity

    def _set_gains(self, actuators: np.ndarray, stiffness: Array, damping: Array) -> None:
        model = self._scene.model
        model.actuator_gainprm[actuators, 0] = stiffness
        model.actuator_biasprm[actuators, 1] = -stiffness
        model.actuator_biasprm[actuators, 2] = -damping
        model.actuator_forcelimited[actuators] = True
