"""The graph's stages in a plain loop."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from capable_ros.control.history import History
from capable_ros.control.injector import LockInjector
from capable_ros.control.methods import Method
from capable_ros.evaluation.settings import EvalSettings
from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.chunking import ChunkedPolicy
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.faults import Fault
from capable_ros.robot.types import Action, Estimate, JointCommand, Snapshot
from capable_ros.sim.cameras import render
from capable_ros.sim.osc import OscSimulator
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
    collided: bool  # a link of the arm touched the scene
    clipped: int  # actions that lay outside [-1, 1]


class Loop:
    """Runs one method on one simulator. Episodes are independent: each resets every stage.

    `run` plays a whole episode. Training drives it by hand, with its own residual:
    `reset`, then `propose` and `apply` in turn until `done`.
    """

    snapshot: Snapshot  # the arm at the start of the coming tick
    success: bool

    def __init__(self, simulator: Simulator | OscSimulator, method: Method) -> None:
        self.simulator = simulator
        arm = simulator.arm
        self._period = method.config.get(ActionSpace).period
        limit = method.config.get(EvalSettings).hold_limit
        self._hold_limit = math.inf if limit is None else limit / self._period
        self._history = History(arm, self._period)
        self.estimator = method.estimator(arm, lambda: simulator.faults)
        self.residual = method.residual(arm)
        self.controller = method.controller(arm)

    def run(
        self,
        policy: Policy,
        start: Start,
        faults: Iterable[Fault] = (),
        watch: Callable[[], None] = lambda: None,
    ) -> Episode:
        """Runs until success, the task's step limit, `eval.hold_limit` or the end of the policy.

        `watch` is called after every tick.
        """
        self.reset(policy, start, faults)
        ticks: list[Tick] = []
        while not self.done and (proposal := self.propose()):
            snapshot, (action, estimate) = self.snapshot, proposal
            action = self.residual.step(snapshot, action, estimate)
            ticks.append(Tick(snapshot, action, estimate, self.apply(action, estimate)))
            watch()
        sim = self.simulator
        measured = sim.faults, sim.lock_drift, sim.collided, self._chunks.clipped
        return Episode(self.success, ticks, self.snapshot, *measured)

    def reset(self, policy: Policy, start: Start, faults: Iterable[Fault] = ()) -> None:
        self._chunks, self._injector = ChunkedPolicy(policy), LockInjector(self._period)
        self._length, self._held = start.task.max_steps, 0
        state = self.simulator.reset(start, faults)
        self._history.reset(episode=start.index, length=self._length)
        for stage in (self._chunks, self.estimator, self.residual, self.controller):
            stage.reset()
        self.snapshot, self.success = self._history.step(state), False

    @property
    def done(self) -> bool:
        return self.success or self.snapshot.tick >= self._length or self._held >= self._hold_limit

    def propose(self) -> tuple[Action, Estimate] | None:
        """The policy's action and the estimate, or None once the policy has ended.

        Call it once a tick. It also works past the step limit, for a value to bootstrap from.
        """
        action = self._chunks.step(lambda: self._observe(self._chunks.policy, self.snapshot))
        return None if action is None else (action, self.estimator.step(self.snapshot, action))

    def apply(self, action: Action, estimate: Estimate) -> JointCommand:
        """Executes `action` for one tick, and returns the command from before the injector."""
        simulator, snapshot = self.simulator, self.snapshot
        if isinstance(simulator, OscSimulator):
            state = simulator.step(action.executed)
            # LIBERO's controller has no joint reference: the motion itself stands in for one.
            velocity = (state.q - snapshot.q) / self._period
            command = JointCommand(state.q, velocity, float(action.executed[6]))
        else:
            command = self.controller.step(snapshot, action, estimate)
            for fault in simulator.faults:
                if fault.family == "softlock" and fault.onset == snapshot.tick:
                    self._injector.set_locked(fault.joint, True)
            state = simulator.step(self._injector.step(command))
        self.snapshot, self.success = self._history.step(state, action, command), simulator.success
        self._held = self._held + 1 if command.notice else 0
        return command

    def _observe(self, policy: Policy, snapshot: Snapshot) -> Observation:
        scene = self.simulator.scene
        state = self.simulator.scene_state() if policy.reads_scene else None
        images = render(self.simulator.scene_state(), policy.cameras) if policy.cameras else {}
        return Observation(snapshot, scene.instruction, scene.base_position, images, state)
