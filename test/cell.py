"""The whole graph on franka-sim, for the hardware tests and benchmarks/hardware.py."""

import contextlib
import os
import signal
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from franka_sim_fixture import HOST, FrankaSim
from live_graph import live_graph, write_recording

from capable_ros.control.controller import Controller
from capable_ros.control.history import History
from capable_ros.nodes import topics
from capable_ros.policies.recorded import read_recordings
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config, overlay, read_yaml
from capable_ros.robot.types import Action, ArmState, Estimate

AT_REST = 0.005  # rad/s


def cell_settings(**changes):
    """The shipped example, in a box that leaves room for any recorded episode."""
    roomy = {"workspace": {"lower": [-0.4, -0.7, -0.1], "upper": [0.95, 0.7, 1.1]}}
    return overlay(read_yaml(resource("config", "example_cell.yaml")), overlay(roomy, changes))


def reach_and_carry(seed=0):
    """Actions with a VLA's speeds and jitter: down to one side, grasp, up, across and down."""
    legs = [
        (25, [0.45, 0.7, -0.35, 0, 0, 0.05, -1]),
        (12, [0.1, 0.05, -0.5, 0.05, 0, 0, -1]),
        (8, [0, 0, 0, 0, 0, 0, 1]),
        (15, [0, -0.1, 0.75, 0, 0.03, 0, 1]),
        (22, [-0.1, -0.85, 0, 0, 0, -0.05, 1]),
        (13, [0, -0.1, -0.6, 0, 0, 0, 1]),
    ]
    actions = np.vstack([np.tile(action, (ticks, 1)) for ticks, action in legs]).astype(float)
    noise = np.random.default_rng(seed).normal(0, [0.08] * 3 + [0.02] * 3, (len(actions), 6))
    actions[:, :6] = np.clip(actions[:, :6] + noise, -1, 1)
    return actions


def recorded_stream(episode=12):
    """A recorded VLA episode's actions; None without the development data beside the checkout."""
    file = Path(__file__).resolve().parents[2] / "shared/data/vla_rollouts/vla_jepa.npz"
    return read_recordings(file)[episode].actions if file.exists() else None


def sideways(size=0.5):
    """Actions for a steady motion to the left."""
    return np.tile([0, size, 0, 0, 0, 0, 0], (30, 1))


@dataclass
class Run:
    status: object
    path: np.ndarray  # (ticks, 3) of the tool
    q: np.ndarray  # (ticks, 7)
    reference: np.ndarray  # (ticks, 7) after the injector
    capability: np.ndarray  # (ticks, 7), the lower of the two directions

    def distance(self, other):
        """The median over ticks, mm."""
        return 1000 * float(np.median(np.linalg.norm(self.path - other.path, axis=1)))

    def drift(self, actions):
        """How far, mm, the tool's reference gets from that of an arm without lag or sag."""
        arm, q, worst = Arm.load("fr3"), self.q[0], 0.0
        history, kinematics = History(arm, 0.05), Kinematics(arm)
        controller = Controller(arm, Config.load().override(cell_settings()))
        for action, reference in zip(actions, self.reference, strict=False):
            snapshot = history.step(ArmState(q, np.zeros(7), np.zeros(2)))
            q = controller.step(snapshot, Action(action, action), Estimate()).position
            apart = kinematics.points(q)[2] - kinematics.points(reference)[2]
            worst = max(worst, 1000 * np.linalg.norm(apart))
        return worst

    @property
    def lag(self):
        """By least squares over all joints, in the policy's seconds at 20 Hz."""
        velocity = np.diff(self.reference, axis=0) * 20
        return float(((self.reference[:-1] - self.q[1:]) * velocity).sum() / (velocity**2).sum())


class Cell:
    def __init__(self, graph, sim=None, actions=None):
        self.graph, self.client, self.sim, self.actions = graph, graph.client, sim, actions
        self._logs = {}

    def seen(self, topic):
        """This episode's messages."""
        return [m for m in self._logs[topic] if m.episode == self.client.status.episode]

    def home(self):
        self.client.stop()
        self.client.reset(fault="healthy")
        for joint in range(1, 8):
            self.client.lock(f"joint{joint}", False)
        self.client.wait_until_ready()
        self.client.home()

    def run(self, method, fault="healthy", events=()):
        """One episode from home. `events` are (tick, function)."""
        for topic in {topics.SNAPSHOT, topics.JOINT_REFERENCE, topics.ESTIMATE} - set(self._logs):
            self._logs[topic] = self.client.record(topic)
        self.home()
        self.client.set_method(method)
        self.client.reset(fault=fault)
        self.client.start()
        for tick, event in events:
            self.until_tick(tick)
            event()
        status = self.client.wait_until_ended()
        self.client.wait(
            lambda: all(len(self.seen(topic)) >= status.tick for topic in self._logs), "messages"
        )
        snapshots, references, estimates = (
            self.seen(topic)[: status.tick]
            for topic in (topics.SNAPSHOT, topics.JOINT_REFERENCE, topics.ESTIMATE)
        )
        return Run(
            status,
            np.array([m.tool_position for m in snapshots]),
            np.array([m.position for m in snapshots]),
            np.array([m.position for m in references]),
            np.array([np.minimum(m.capability_negative, m.capability_positive) for m in estimates]),
        )

    def until_tick(self, tick):
        client = self.client
        client.wait(lambda: client.status.tick >= tick or self.ended, f"tick {tick}")
        assert not self.ended, client.status.notice

    @property
    def ended(self):
        return self.client.status.state != self.client.status.RUNNING

    @property
    def in_reflex(self):
        return self.client.status.state == self.client.status.REFLEX

    def get_moving(self):
        """Starts `sideways`, again if this machine's load made the watchdog stop it."""
        for _ in range(20):
            # Not a call first: a restarted driver's services may not have been found yet.
            self.client.wait(lambda: self.client.status.ready or self.in_reflex, "the driver")
            if self.in_reflex:
                print(f"> before the start: {self.client.status.notice}")
                self.client.recover()
            self.client.wait_until_ready()
            if abs(self.sim.log(self.sim.now - 1).q[0, 0]) > 0.5:
                with contextlib.suppress(UserError):
                    self.home()
            self.client.start()
            self.client.wait(lambda: self.ended or self._under_way(), "motion")
            if not self.ended:
                return
        raise AssertionError(self.client.status.notice)

    def _under_way(self):
        return self.client.status.tick >= 4 and self._speeds(self.sim.now).min() > 4 * AT_REST

    def _speeds(self, cycle):
        """From 0.1 s before `cycle` on, each over the last 20 ms."""
        q = self.sim.log(cycle - 120).q
        return np.linalg.norm(q[20:] - q[:-20], axis=1) / 0.02

    def interrupt(self, act):
        """Calls `act` during motion. Returns the robot's milliseconds until the measured arm is
        slower for good than at any time in the 0.1 s before, and until it rests."""
        before = self.sim.now
        act()
        self.sim.wait_for_rest(before)
        speed = self._speeds(before)
        slowest = speed[:100].min()
        assert slowest > AT_REST, "the arm was not moving"
        return tuple(
            int(np.flatnonzero(speed > limit).max()) - 99 for limit in (0.999 * slowest, AT_REST)
        )

    def signal(self, name, number):
        self.graph.may_end.add(name)
        os.kill(self.graph.processes.running[name].pid, number)

    def revive(self, name, number):
        if number == signal.SIGSTOP:
            self.signal(name, signal.SIGCONT)
        else:
            self.graph.processes.running[name].wait()
            self.graph.processes.start(name)
        self.graph.may_end.discard(name)


@contextlib.contextmanager
def cell(folder, driver, actions, paced=True, settings=None, **arguments):
    policy = write_recording(folder / "actions.npz", actions)
    with (
        FrankaSim(folder, paced) as sim,
        live_graph(
            folder,
            driver=driver,
            robot_ip=HOST,
            policy=policy,
            settings=cell_settings(**settings or {}),
            **arguments,
        ) as graph,
    ):
        graph.client.timeout = 60.0
        yield Cell(graph, sim, actions)
