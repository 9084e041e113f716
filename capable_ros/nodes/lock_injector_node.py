"""Serves /lock_joint: holds chosen joints' references, after every stage that could learn of it."""

from dataclasses import replace
from typing import Any

from capable_ros.control.injector import LockInjector
from capable_ros.nodes import convert, topics
from capable_ros.nodes.base import run
from capable_ros.nodes.stage import StageNode
from capable_ros.robot import messages
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault
from capable_ros.robot.joints import DOF, JOINTS, parse_joint


class LockInjectorNode(StageNode):
    module = "lock_injector_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self._plan: Any = None  # the driver's newest message
        self._planned: list[Fault] = []  # this episode's
        self._requested: dict[int, Fault] = {}  # by joint; these outlast episodes
        self._kept: Any = None  # the locks that the driver had when this process began
        self._decided: set[int] = set()  # the joints on which those have no more say
        self._next_tick = 0
        self.advertise(topics.JOINT_REFERENCE, topics.FAULTS, topics.LOCKS)
        self.listen(topics.KEPT_LOCKS, self._on_kept)
        self.listen(topics.PLANNED_FAULTS, self._on_plan)
        self.join([topics.JOINT_COMMAND], self._step)
        self.serve(topics.LOCK_JOINT, self._lock)

    def begin(self) -> None:
        self._injector, self._next_tick = LockInjector(self.episode.period), 0
        self._requested = {j: replace(lock, onset=0) for j, lock in self._requested.items()}
        self._planned = []
        self._adopt_plan()

    def prepared(self) -> bool:
        heard = self._kept is not None and self._plan is not None
        return heard and self._plan.episode == self.episode.episode

    def _on_kept(self, kept: Any) -> None:
        if self._kept is None:
            self._kept = kept
            self.guarded(self._adopt_plan)
            self.beat()

    def _on_plan(self, plan: Any) -> None:
        self._plan = plan
        self.guarded(self._adopt_plan)
        self.beat()

    def _adopt_plan(self) -> None:
        if self.prepared():
            for lock in messages.read_faults(self._kept, self.prefix):
                if lock.joint not in self._decided:
                    self._requested[lock.joint] = replace(lock, onset=0)
            self._planned = list(messages.read_faults(self._plan, self.prefix))
            self._announce()

    def _lock(self, request: Any) -> str:
        joint = parse_joint(request.joint, self.prefix)
        name = self.prefix + JOINTS[joint]
        acting = [f for f in self._planned if f.joint == joint and f.onset <= self._next_tick]
        if request.locked:
            self._requested.setdefault(joint, Fault("softlock", joint, onset=self._next_tick))
        elif any(fault.family == "lock" for fault in acting):
            raise UserError(f"{name} has a physical lock, which only a reset without it removes.")
        else:
            self._requested.pop(joint, None)
            released = [fault for fault in acting if fault.family == "softlock"]
            self._planned = [fault for fault in self._planned if fault not in released]
        self._decided.add(joint)
        message = f"{name} is {'locked' if request.locked else 'free'}"
        if self.prepared():
            self._announce()
            planned = messages.read_faults(self._plan, self.prefix)
            again = [f for f in planned if f.joint == joint and f.family in ("lock", "softlock")]
            if again and not request.locked:
                message += f" for now: each episode injects {again[0]}, until a reset without it"
        self.get_logger().info(message)
        return message

    def _faults(self) -> list[Fault]:
        return [*self._planned, *self._requested.values()]

    def _announce(self) -> None:
        when = {"episode": self.episode.episode, "tick": self._next_tick}
        self.send_faults(topics.FAULTS, self._faults(), self.prefix, **when)
        self.send_faults(topics.LOCKS, self._requested.values(), self.prefix, **when)

    def _step(self, message: Any) -> None:
        command = messages.read_command(message)
        held = {f.joint for f in self._faults() if f.family == "softlock" and f.onset <= self.tick}
        for joint in range(DOF):
            self._injector.set_locked(joint, joint in held)
        fields = convert.command_fields(self._injector.step(command), self.prefix)
        self.answer(topics.JOINT_REFERENCE, message, fields)
        self._next_tick = self.tick + 1


def main() -> int:
    return run(LockInjectorNode)


if __name__ == "__main__":
    raise SystemExit(main())
