"""One episode of pre-training: the graph's own stages around one arm of the batch."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from capable_ros.control.classical import Availability
from capable_ros.control.controller import Controller
from capable_ros.control.history import History
from capable_ros.control.injector import LockInjector
from capable_ros.control.servo_model import impair
from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, ArmState, Array, Estimate, JointCommand
from capable_ros.training.pretrain import draws

PERIOD = 0.05  # s


class Trial:
    def __init__(self, random: Generator, arm: Arm, ticks: int) -> None:
        self.rig = rig = draws.draw_rig(random, arm)
        self.start = draws.draw_pose(random, arm)
        open_loop = random.random() < (0.75 if rig.soft else 0.15)
        self.faults = draws.draw_faults(random, rig.servos, ticks, open_loop)
        # `felt` has the injector's locks too: to the stages before it they are as real as any.
        self.servos, self.felt = rig.servos.copy(), rig.servos.copy()
        self._history, self._injector = History(arm, PERIOD), LockInjector(PERIOD)
        self._command: JointCommand | None = None
        self._controller: Controller | None = None
        believed, config = self._set_up(random, arm)
        # A bag often comes without its arm's gains and delay.
        unknown = open_loop and random.random() < 0.75
        self._classical = Availability(*((arm, Config({})) if unknown else (believed, config)))
        if open_loop:
            path = self.start + draws.draw_joint_path(random, ticks, PERIOD)
            self._plan = path.clip(arm.lower + 0.1, arm.upper - 0.1)
        else:
            self._controller = Controller(believed, config)
            self._cap = draws.draw_false_beliefs(random, ticks)
            translation = draws.draw_steps(random, ticks, 3, fastest=0.022, reach=0.12)
            rotation = draws.draw_steps(random, ticks, 3, fastest=0.03, reach=0.3)
            self._plan = np.hstack([translation, rotation, np.zeros((ticks, 1))])

    def observe(self, q: Array) -> None:
        self.snapshot = self._history.step(ArmState(q, 0 * q, np.zeros(2)), None, self._command)
        self.statistics = self._classical.adapt(self.snapshot).columns()

    def command(self, capability: Array) -> Array:
        """The servo's next reference, given the encoder's present estimate."""
        tick = self.snapshot.tick
        plan = self._plan[tick]
        if self._controller:
            belief = Estimate(np.minimum(capability, self._cap[tick]))
            self._command = self._controller.step(self.snapshot, Action(plan, plan), belief)
        else:
            before = self._plan[tick - 1] if tick else self.start
            self._command = JointCommand(plan, (plan - before) / PERIOD, 0.0)
        return self._injector.step(self._command).position

    def update_faults(self, tick: int, q: Array) -> bool:
        """Begins and ends the faults of this tick, and says whether there were any."""
        due = [fault for fault, release in self.faults.items() if tick in (fault.onset, release)]
        for fault in due:
            self._switch(fault, tick == fault.onset, q[fault.joint])
        return bool(due)

    def _switch(self, fault: Fault, on: bool, angle: float) -> None:
        joint = fault.joint
        if on:
            impair(self.felt, fault, angle)
        else:
            self.felt[joint] = self.rig.servos[joint]
        if fault.family == "softlock":
            self._injector.set_locked(joint, on)
        else:
            self.servos[joint] = self.felt[joint]

    def _set_up(self, random: Generator, arm: Arm) -> tuple[Arm, Config]:
        """As a user would: about right for the arm, and no better."""
        servos = self.rig.servos
        trailing = (1 - servos["feedforward"]) * servos["damping"] / servos["stiffness"]
        lag = (self.rig.delay * PERIOD + trailing.max()) * random.uniform(0.8, 1.5)
        config = Config({}).override(
            {
                "action": {"response": "delta", "translation_scale": 1.0, "rotation_scale": 1.0},
                "workspace": {"lower": [-2.0] * 3, "upper": [2.0] * 3},
                "controller": {
                    "servo_lag": min(float(lag), 0.5),
                    "yield_torque": draws.spread(random, *((10, 40) if lag else (3, 12))),
                    "probe_torque": draws.spread(random, 0.06, 0.2),
                },
            }
        )
        stiffness = servos["stiffness"] * draws.spread(random, 0.7, 1.5)
        return replace(arm, stiffness=stiffness), config
