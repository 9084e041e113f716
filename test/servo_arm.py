"""A method's stages around one arm without a scene."""

import numpy as np

from capable_ros.control.history import History
from capable_ros.control.methods import Method
from capable_ros.control.servo_model import ServoModel, impair, nominal_servos
from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, ArmState

PERIOD = 0.05
ARM = Arm.load()
BENT = np.array([0.2, 0.35, -0.1, -2.0, 0.1, 2.3, 0.8])


class ServoArm:
    def __init__(self, method, fault="healthy", q=BENT, arm=ARM, **sections):
        method = Method(method, Config.load().override(sections))
        self.arm, self.model, self.load = arm, ServoModel(q[None]), None
        self.set_faults(fault)
        self.estimator = method.estimator(arm, lambda: self.faults)
        self.controller = method.controller(arm)
        self.history, self.reference = History(arm, PERIOD), q
        self.snapshot = self.history.step(ArmState(q, 0 * q, np.zeros(2)))
        self.snapshots, self.estimates, self.commands = [], [], []

    def set_faults(self, text):
        self.faults, self.servos = parse_faults(text), nominal_servos(self.arm)
        for fault in self.faults:
            impair(self.servos, fault, self.model.q[0, fault.joint])

    def run(self, motion, ticks):
        """Repeats one action, of which `motion` gives the first values."""
        values = np.pad(np.array(motion, dtype=float), (0, 7 - len(motion)))
        action = Action(values, values)
        for _ in range(ticks):
            estimate = self.estimator.step(self.snapshot, action)
            command = self.controller.step(self.snapshot, action, estimate)
            ends = self.reference[None], command.position[None]
            self.model.advance(self.servos[None], *ends, PERIOD, load=self.load)
            self.reference = command.position
            state = ArmState(self.model.q[0], self.model.dq[0], np.zeros(2))
            self.snapshot = self.history.step(state, action, command)
            self.snapshots.append(self.snapshot)
            self.estimates.append(estimate)
            self.commands.append(command)
        return self

    def sweep(self):
        """Sideways and back, with some descent: every large joint has work to do."""
        return self.run([0.2, 0.5, -0.1], 20).run([-0.2, -0.6, 0.1], 30)

    @property
    def path(self):
        return np.array([snapshot.position for snapshot in self.snapshots])

    @property
    def capability(self):
        return np.array([estimate.capability for estimate in self.estimates])
