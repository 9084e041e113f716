"""Runs franka-sim on loopback with Franka's limits enforced. It needs franka-sim's own Python.

usage: franka_sim_server.py FOLDER paced|free Q1..Q7

Each cycle appends a row to FOLDER/log: wall time, robot mode, q, the reference q_d, hand width.
A line on stdin, `push JOINT NM`, applies an outside torque until the robot's reflex.
"""

import contextlib
import logging
import os
import sys
import threading
import time
import xml.etree.ElementTree as ET
from array import array
from pathlib import Path

import mujoco
import numpy as np
from franka_sim import mujoco_franka_sim
from franka_sim.franka_sim_server import FrankaSimServer
from franka_sim.gripper.backend import FrankaHandSim

HOST = "127.0.0.1"
PATIENCE = 0.5  # s for which a paced robot's clock waits for a command
REFLEX = 4
HALF = 0.5**0.5
HAND = [HALF, -HALF, 0, 0, HALF, HALF, 0, 0, 0, 0, 1, 0, 0, 0, 0.1034, 1]


def write_model(path):
    """The URDF that franka-sim ships, as MJCF without meshes, with rotor inertia and friction."""
    urdf = ET.parse(FrankaSimServer.DEFAULT_ARM_URDF).getroot()
    for link in urdf.iter("link"):
        for shape in [*link.findall("visual"), *link.findall("collision")]:
            link.remove(shape)
    model = mujoco.MjModel.from_xml_string(ET.tostring(urdf, encoding="unicode"))
    model.dof_armature[:], model.dof_damping[:], model.dof_frictionloss[:] = 0.3, 1.0, 0.5
    mujoco.mj_saveLastXML(str(path), model)


class Physics(mujoco_franka_sim.MujocoFrankaSim):
    push = None

    def _apply_control(self):
        super()._apply_control()
        if self.push:
            self.data.qfrc_applied[self.push[0]] += self.push[1]

    def run_simulation(self):
        if not self.paced:
            super().run_simulation()
        threading.Event().wait()


class TimedHand(FrankaHandSim):
    """franka-sim's hand is instant. This one takes the time that its speed implies."""

    def move(self, width, speed):
        self._travel(self._blocked(width), speed)
        return super().move(width, speed)

    def grasp(self, width, epsilon_inner, epsilon_outer, speed, force):
        self._travel(self._blocked(0.0), speed)
        return super().grasp(width, epsilon_inner, epsilon_outer, speed, force)

    def _travel(self, width, speed):
        for between in np.linspace(self.width, width, round(abs(width - self.width) / speed * 100)):
            self.width = between
            time.sleep(0.01)


class Server(FrankaSimServer):
    """`paced`, it steps the physics once a cycle and lets its clock wait for a client that the
    operating system holds up. Every command is still judged by franka-sim's own checks."""

    def reset_state(self):
        super().reset_state()
        self.robot_state.state.update(F_T_NE=HAND, m_ee=0.73)
        self._refresh_ee_transform()

    def start_command_receiver(self):
        self.udp_socket.bind((HOST, 0))
        super().start_command_receiver()

    def _drain_gate(self, answer_deadline=0.0):
        if self.physics_sim.paced:
            self._DRAIN_GATE_TIMEOUT = PATIENCE
            answer_deadline += 0.0 if self.comm.consecutive_lost else PATIENCE
        return super()._drain_gate(answer_deadline)

    def _account_for_communication_cycle(self):
        super()._account_for_communication_cycle()
        state, physics = self.robot_state.state, self.physics_sim
        mode = int(state["robot_mode"])
        if mode == REFLEX:
            physics.push = None
        if physics.paced:
            physics.step()
        self.record(mode, state["q_d"])

    def record(self, mode, reference):
        q, width = self.physics_sim.get_robot_state()["q"], self.gripper_server.backend.width
        os.write(self.log, array("d", [time.monotonic(), mode, *q, *reference, width]))


def main(folder, clock, *start):
    logging.basicConfig(level=logging.WARNING)
    with contextlib.suppress(PermissionError):  # a robot does not share its computer
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(50))
    write_model(Path(folder) / "fr3.xml")
    mujoco_franka_sim.ARM_INITIAL_Q[:] = [float(angle) for angle in start]
    physics = Physics(model_path=Path(folder) / "fr3.xml")
    physics.paced = clock == "paced"
    server = Server(
        host=HOST,
        physics_sim=physics,
        gripper_backend=TimedHand(object_width=0.03),
        enforce_comm_constraints=True,
        enforce_motion_limits=True,
    )
    server.log = os.open(Path(folder) / "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    hand, broadcast = server.gripper_server, server.gripper_server._broadcast_state
    hand._broadcast_state = lambda: (hand.udp_socket.bind((HOST, 0)), broadcast())
    thread = threading.Thread(target=server.start, daemon=True)
    thread.start()
    while not (physics.running and hand.running):
        thread.join(0.01)
        if not thread.is_alive():
            os._exit(1)
    print("ready", flush=True)
    for line in sys.stdin:
        _, joint, torque = line.split()
        physics.push = (int(joint), float(torque))
    os._exit(0)  # with the test that started it


if __name__ == "__main__":
    main(*sys.argv[1:])
