"""Faults as physics in a MuJoCo scene. A `softlock` is the injector's, and is not applied here."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from capable_ros.robot.faults import Fault
from capable_ros.sim.mjcf import ARM_JOINTS
from capable_ros.sim.scene import Scene
from capable_ros.sim.state import Start

_ACTUATOR_FIELDS = ("actuator_gainprm", "actuator_biasprm", "actuator_forcerange")


def draw_onsets(faults: Iterable[Fault], start: Start) -> tuple[Fault, ...]:
    """Fixes each random onset. It depends on the start alone, so methods meet the same fault."""
    random = np.random.default_rng([start.seed, start.index, zlib.crc32(str(start.task).encode())])
    return tuple(
        fault
        if fault.latest_onset is None
        else replace(
            fault,
            onset=int(random.integers(fault.onset, fault.latest_onset + 1)),
            latest_onset=None,
        )
        for fault in faults
    )


class PhysicalFaults:
    """Applies faults to a scene. They last until it loads its next start."""

    def __init__(self, scene: Scene, actuators: NDArray[np.intp]) -> None:
        self._scene, self._actuators = scene, actuators
        model = scene.model
        self._locks = np.array([model.equality(f"{joint}_lock").id for joint in ARM_JOINTS])
        self._held: dict[int, float] = {}
        self.drift = 0.0  # rad: the farthest that a locked joint has moved

    def apply(self, fault: Fault) -> None:
        model, data, joint = self._scene.model, self._scene.data, fault.joint
        dof, lock = self._scene.dofs[joint], self._locks[joint]
        angle = float(data.qpos[self._scene.qpos[joint]])
        if fault.family == "lock":
            model.eq_data[lock, 0] = angle - model.qpos0[self._scene.qpos[joint]]
            data.eq_active[lock] = True
            self._held[joint] = angle
        elif fault.family == "damping":
            model.dof_damping[dof] += fault.severity
        elif fault.family == "friction":
            model.dof_frictionloss[dof] += fault.severity
            # With MuJoCo's soft default a joint creeps under less than its friction.
            model.dof_solref[dof], model.dof_solimp[dof] = (
                model.eq_solref[lock],
                model.eq_solimp[lock],
            )
        elif fault.family == "authority":
            for name in _ACTUATOR_FIELDS:
                getattr(model, name)[self._actuators[joint]] *= fault.severity
        elif fault.family == "range":
            row = self._scene.joints[joint]
            lower, upper = model.jnt_range[row]
            half = fault.severity * (upper - lower) / 2
            model.jnt_range[row] = max(lower, angle - half), min(upper, angle + half)
            model.jnt_solref[row], model.jnt_solimp[row] = (
                model.eq_solref[lock],
                model.eq_solimp[lock],
            )

    def reset(self) -> None:
        self._held.clear()
        self.drift = 0.0

    def check_drift(self) -> None:
        for joint, angle in self._held.items():
            self.drift = max(
                self.drift, abs(self._scene.data.qpos[self._scene.qpos[joint]] - angle)
            )
