"""The stage that owns the tick: it turns a measurement into one numbered snapshot."""

import numpy as np

from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF
from capable_ros.robot.kinematics import Kinematics, pose_difference
from capable_ros.robot.types import Action, ArmState, JointCommand, Snapshot, Transition


class History:
    def __init__(self, arm: Arm, period: float) -> None:
        self._kinematics, self._period = Kinematics(arm), period
        self.reset(episode=0, length=1)

    def reset(self, episode: int, length: int) -> None:
        """Begins an episode of `length` ticks."""
        self._episode, self._length = episode, length
        self._previous: Snapshot | None = None
        self._waited = 0  # ticks without an action of the policy's, which use up none of `length`

    def step(
        self, state: ArmState, action: Action | None = None, command: JointCommand | None = None
    ) -> Snapshot:
        """`action` and `command` (from before the injector) are the last tick's, if it had any."""
        # Row by row, as a message holds them: the rounding of a product depends on the layout.
        tool = self._kinematics.tool_state(state.q)
        position, rotation, jacobian = map(np.ascontiguousarray, tool)
        before = self._previous
        still = np.zeros(DOF)
        if before is None:
            tick, last = 0, Transition(Action.idle(), still, still, still, np.zeros(6), False)
        else:
            tick = before.tick + 1
            # A reading that repeats to the last bit under a command is frozen, not seven locks.
            several = command and np.count_nonzero(command.velocity) > 1
            frozen = several and (state.q == before.q).all()
            last = Transition(
                action=action or Action.idle(),
                commanded=command.velocity * self._period if command else still,
                realised=state.q - before.q,
                servo_error=command.position - state.q if command else still,
                tool_step=pose_difference(position, rotation, before.position, before.rotation),
                trusted=command is not None and not (state.overridden or frozen),
            )
        self._waited += last.action.waiting
        progress = min(1.0, (tick - self._waited) / self._length)
        self._previous = Snapshot(
            self._episode,
            tick,
            progress,
            state.q,
            state.dq,
            state.fingers,
            position,
            rotation,
            jacobian,
            last,
        )
        return self._previous
