"""A stand-in for franka_bringup with the shipped trajectory controller: its names, QoS and rates.

The arm is seven inertias under the controller's gains, with friction and a load that nobody
declared. A line on stdin changes what the state topic does: live, frozen, silent, nan or doubled.
Where franka_msgs is installed it also has the hand, the services, and `reflex`.
"""

import select
import sys
import time
from importlib.util import find_spec

import numpy as np
from rclpy.action import ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_system_default as DEFAULTS
from scipy.interpolate import CubicHermiteSpline
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from capable_ros.nodes.session import open_context
from capable_ros.robot.arm import Arm
from capable_ros.robot.messages import nanoseconds
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import read_yaml

CYCLE = 0.001
INERTIA = np.array([1.2, 1.5, 1.0, 0.8, 0.15, 0.15, 0.1])
LOAD = np.array([0, 9.0, 0, -6.0, 0, -1.5, 0])  # Nm: about 1.5 kg in the hand
LISTED = [0, 2, 5, 6, 1, 3, 4]  # the broadcaster does not sort its joints
BROADCASTERS = {"joint_state_broadcaster", "franka_robot_state_broadcaster"}


class StandIn(Node):
    def __init__(self, context, namespace):
        super().__init__("controller_manager", namespace=namespace, context=context)
        shipped = read_yaml(resource("config", "franka_ros2_controllers.yaml"))["/**"]
        controller = shipped["capable_controller"]["ros__parameters"]
        self.names = controller["joints"]
        self.p, self.d = (np.array([controller["gains"][n][g] for n in self.names]) for g in "pd")
        self.q, self.dq = Arm.load("fr3").home, np.zeros(7)
        self.held, self.spline = self.q - LOAD / self.p, None
        self.mode, self.second = "live", None
        self.active = {"capable_controller", *BROADCASTERS}
        self.source = self.create_publisher(JointState, "franka/joint_states", DEFAULTS)
        self.relay = self.create_publisher(JointState, "joint_states", 10)
        topic = "capable_controller/joint_trajectory"
        self.create_subscription(JointTrajectory, topic, self.take, DEFAULTS)
        self.time, self.cycles = time.time(), 0
        self.extras = Extras(self) if find_spec("franka_msgs") else None

    def catch_up(self):
        while self.time < time.time():
            self.cycle()

    def take(self, message):
        self.catch_up()  # the machine may have held this process up since the last cycle
        start = nanoseconds(message.header.stamp) / 1e9 or self.time
        times = [start + nanoseconds(point.time_from_start) / 1e9 for point in message.points]
        assert message.joint_names == self.names and not any(message.points[-1].velocities)
        if times[-1] >= self.time and "capable_controller" in self.active:
            assert times[0] <= self.time, "the controller would restart from the measured arm"
            positions, velocities = zip(
                *((p.positions, p.velocities) for p in message.points), strict=True
            )
            self.spline = CubicHermiteSpline(np.array(times) - start, positions, velocities)
            self.start = start

    def cycle(self):
        self.time, self.cycles, velocity = self.time + CYCLE, self.cycles + 1, 0.0
        if self.spline:
            at = min(self.time - self.start, self.spline.x[-1])
            self.held, velocity = self.spline(at), self.spline(at, 1)
        torque = self.p * (self.held - self.q) + self.d * (velocity - self.dq) + LOAD
        self.dq = self.dq + CYCLE * (torque - 0.3 * np.tanh(self.dq / 0.01)) / INERTIA
        self.q = self.q + CYCLE * self.dq

    def publish(self):
        live = JointState(
            name=[self.names[i] for i in LISTED],
            position=self.q[LISTED].tolist(),
            velocity=self.dq[LISTED].tolist(),
        )
        if self.mode != "frozen":
            self.message = live
        if self.mode == "nan":
            self.message.position[1] = float("nan")
        stamp = self.message.header.stamp
        stamp.sec, stamp.nanosec = divmod(int(self.time * 1e9), 10**9)
        if self.mode != "silent" and "joint_state_broadcaster" in self.active:
            self.source.publish(self.message)
        if self.cycles >= 33:
            self.cycles = 0
            self.relay.publish(live)
            if self.extras:
                self.extras.publish()

    def obey(self, mode):
        if mode == "reflex":
            self.extras.trip()
            return
        self.mode = mode
        if self.second:
            self.second = self.destroy_publisher(self.second) and None
        if mode == "doubled":
            self.second = self.create_publisher(JointState, "franka/joint_states", DEFAULTS)


class Extras:
    """franka_gripper, franka_hardware's servers, and the controller manager's."""

    def __init__(self, node):
        from controller_manager_msgs import srv as manager
        from franka_msgs import action, msg, srv

        self.node, self.width, self.error, self.hardware = node, 0.08, False, True
        self.state = msg.FrankaRobotState()
        self.state.f_t_ee.pose.position.z, self.state.inertia_total.inertia.m = 0.15, 0.73
        name = "franka_robot_state_broadcaster/robot_state"
        self.states = node.create_publisher(msg.FrankaRobotState, name, DEFAULTS)
        self.fingers = node.create_publisher(JointState, "franka_gripper/joint_states", 1)
        for kind, name, handler in (
            (manager.SwitchController, "controller_manager/switch_controller", self.switch),
            (
                manager.SetHardwareComponentState,
                "controller_manager/set_hardware_component_state",
                self.activate,
            ),
            (
                srv.SetForceTorqueCollisionBehavior,
                "service_server/set_force_torque_collision_behavior",
                self.set,
            ),
            (srv.SetLoad, "service_server/set_load", self.set),
        ):
            node.create_service(kind, name, handler)
        for kind, name, change in (
            (action.Grasp, "franka_gripper/grasp", {"width": 0.03}),
            (action.Move, "franka_gripper/move", {"width": 0.079}),
            (action.ErrorRecovery, "action_server/error_recovery", {"error": False}),
        ):

            def execute(goal, kind=kind, change=change):
                vars(self).update(change)
                goal.succeed()
                return kind.Result()

            ActionServer(node, kind, name, execute)

    def publish(self):
        if "franka_robot_state_broadcaster" in self.node.active:
            self.states.publish(self.state)
        names = ["fr3_finger_joint1", "fr3_finger_joint2"]
        self.fingers.publish(JointState(name=names, position=[self.width / 2] * 2))

    def trip(self):
        self.node.active, self.node.spline, self.error, self.hardware = set(), None, True, False
        self.state.last_motion_errors.cartesian_reflex = True

    def switch(self, request, response):
        self.node.active -= set(request.deactivate_controllers)
        self.node.active |= set(request.activate_controllers) if self.hardware else set()
        self.node.spline, response.ok = None, self.hardware
        return response

    def activate(self, request, response):
        response.ok = self.hardware = not self.error and request.name == "FrankaHardwareInterface"
        return response

    def set(self, request, response):
        response.success = "capable_controller" not in self.node.active
        return response


def main(namespace):
    context = open_context([])
    node, executor = StandIn(context, namespace), SingleThreadedExecutor(context=context)
    executor.add_node(node)
    while True:
        if select.select([sys.stdin], [], [], max(0.0, node.time + CYCLE - time.time()))[0]:
            if not (line := sys.stdin.readline()):
                return
            node.obey(line.strip())
        node.catch_up()
        node.publish()
        if node.cycles % 3 == 0:
            executor.spin_once(timeout_sec=0)


if __name__ == "__main__":
    main(sys.argv[1])
