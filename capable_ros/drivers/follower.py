"""Turns references, a tick apart, into smooth motion inside the arm's limits."""

import contextlib
from collections.abc import Sequence

import numpy as np
import ruckig

from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF

# Shares of the arm's limits. The rest absorbs lost packets and the servo's own error.
_VELOCITY, _ACCELERATION = 0.95, 0.8
# Torque changes at inertia times jerk, which binds long before Franka's jerk limit does. With the
# joints' jerks in these ratios, no posture needs more than _INERTIA per unit of jerk.
_JERK_RATIOS = np.array([1, 1, 1, 1, 2, 2, 2])
_INERTIA, _INERTIA_PER_KG = 6.1, 2.1  # kg m²: the bare arm, and for the load at its flange
_SLACK = 0.005  # s by which the next reference may be late without slowing the arm
_REST = [0.0] * DOF

State = tuple[list[float], list[float], list[float]]  # position, velocity, acceleration


class Follower:
    """Chases a point that moves evenly from one reference to the next.

    Every plan ends at rest on that point. So the arm passes no reference that it was given, lands
    exactly on a locked joint's, and is already stopping if the references cease. The price is a lag
    of the braking distance. Times are the robot's, in seconds.
    """

    def __init__(self, arm: Arm, load: float, position: Sequence[float]) -> None:
        """`load` is all that the flange carries, in kg."""
        self._arm = arm
        self._generator = ruckig.Ruckig(DOF)
        self._plan, self._spare = ruckig.Trajectory(DOF), ruckig.Trajectory(DOF)
        self._input = wanted = ruckig.InputParameter(DOF)
        # Each joint on its own: waiting for the others would keep a locked joint creeping.
        wanted.synchronization = ruckig.Synchronization.No
        wanted.max_acceleration = (_ACCELERATION * arm.acceleration).tolist()
        jerk = _JERK_RATIOS * arm.torque_rate / (_INERTIA + _INERTIA_PER_KG * load)
        wanted.max_jerk = np.minimum(jerk, arm.jerk).tolist()
        self.state: State = (list(position), _REST, _REST)
        self._point = list(position)
        self._elapsed = 0.0
        self.move(position, 0.0)
        self.plan(0.0)

    def move(self, reference: Sequence[float], duration: float) -> None:
        """Takes the next reference, which is due in `duration`."""
        self._reference, self._remaining = list(reference), duration + _SLACK
        # An FR3's bounds shrink towards a limit, so those at the reference hold on the way there.
        down, up = self._arm.velocity_bounds(np.array(reference))
        self._input.min_velocity = np.minimum(_VELOCITY * down, -0.01).tolist()
        self._input.max_velocity = np.maximum(_VELOCITY * up, 0.01).tolist()
        self._input.control_interface = ruckig.ControlInterface.Position

    def stop(self) -> None:
        """Drops the reference, and brakes."""
        self._input.control_interface = ruckig.ControlInterface.Velocity
        self._remaining = 0.0

    def step(self, duration: float) -> list[float]:
        """The position `duration` later."""
        self.plan(duration)
        self.advance(duration)
        return self.state[0]

    def plan(self, duration: float) -> None:
        """Moves the chased point on by `duration`, and plans from the present state to rest."""
        if self._remaining > 0:
            share = min(1.0, duration / self._remaining)
            self._remaining -= duration
            pairs = zip(self._point, self._reference, strict=True)
            self._point = [point + share * (goal - point) for point, goal in pairs]
        wanted = self._input
        wanted.target_position = self._point
        wanted.current_position, wanted.current_velocity, wanted.current_acceleration = self.state
        # Where rounding defeats the solver, the last plan stands: it too ends at rest.
        with contextlib.suppress(ruckig.RuckigError):
            self._generator.calculate(wanted, self._spare)
            self._plan, self._spare, self._elapsed = self._spare, self._plan, 0.0

    def advance(self, duration: float) -> None:
        self.state = self.preview(duration)
        self._elapsed += duration

    def preview(self, ahead: float) -> State:
        """The state that the present plan reaches `ahead` from now."""
        if ahead >= self.time_to_rest:
            return self._plan.at_time(self._plan.duration)[0], _REST, _REST
        position, velocity, acceleration = self._plan.at_time(self._elapsed + ahead)
        return position, velocity, acceleration

    @property
    def time_to_rest(self) -> float:
        return max(0.0, self._plan.duration - self._elapsed)
