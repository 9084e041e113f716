"""The graph's stages in a plain loop."""

from collections.abc import Iterable
from dataclasses import dataclass

from capable_ros.control.history import History
from capable_ros.control.injector import LockInjector
from capable_ros.control.methods import Method
from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.chunking import ChunkedPolicy
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.faults import Fault
from capable_ros.robot.types import Action, Estimate, JointCommand, Snapshot
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import Start


@dataclass(frozen=True)
class Tick:
    snapshot: Snapshot
    action: Action
    estimate: Estimate
    command: JointCommand  # before the injector


@dataclass(frozen=True)
class Episode:
    success: bool
    ticks: list[Tick]
    final: Snapshot
    faults: tuple[Fault, ...]  # with their onsets drawn
    lock_drift: float  # rad


class Loop:
    """Runs one method on one simulator. Episodes are independent: each resets every stage."""

    def __init__(self, simulator: Simulator, method: Method) -> None:
        self.simulator = simulator
        arm = simulator.arm
        self._period = method.config.get(ActionSpace).period
        self._history = History(arm, self._period)
        self.estimator = method.estimator(arm, lambda: simulator.faults)
        self.residual = method.residual(arm)
        self.controller = method.controller(arm)

    def run(self, policy: Policy, start: Start, faults: Iterable[Fault] = ()) -> Episode:
        """Runs until success, the task's step limit, or the end of the policy."""
        simulator, chunks = self.simulator, ChunkedPolicy(policy)
        state = simulator.reset(start, faults)
        injector = LockInjector(self._period)
        self._history.reset(episode=start.index, length=start.task.max_steps)
        for stage in (chunks, self.estimator, self.residual, self.controller):
            stage.reset()
        snapshot = self._history.step(state)
        ticks: list[Tick] = []
        success = False
        while not success and snapshot.tick < start.task.max_steps:
            action = chunks.step(lambda: self._observe(policy, snapshot))  # noqa: B023
            if action is None:
                break
            estimate = self.estimator.step(snapshot, action)
            action = self.residual.step(snapshot, action, estimate)
            command = self.controller.step(snapshot, action, estimate)
            for fault in simulator.faults:
                if fault.family == "softlock" and fault.onset == snapshot.tick:
                    injector.set_locked(fault.joint, True)
            state = simulator.step(injector.step(command))
            ticks.append(Tick(snapshot, action, estimate, command))
            snapshot, success = self._history.step(state, action, command), simulator.success
        return Episode(success, ticks, snapshot, simulator.faults, simulator.lock_drift)

    def _observe(self, policy: Policy, snapshot: Snapshot) -> Observation:
        scene = self.simulator.scene
        state = self.simulator.scene_state() if policy.reads_scene else None
        return Observation(snapshot, scene.instruction, scene.base_position, scene=state)
