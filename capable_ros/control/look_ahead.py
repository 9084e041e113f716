"""Finds the posture that an impaired arm will need, before it needs it."""

from capable_ros.control.allocation import Allocation, tool_error
from capable_ros.control.health import impaired_joints
from capable_ros.control.reference import Response
from capable_ros.control.settings import AllocationSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array

_STEPS = 2  # a tick
_STRIDE = 0.25  # rad, the largest of them
_LEASH = 0.8  # rad from the arm, on any joint


class LookAhead:
    """A scout: a virtual arm with the same impairments, that runs ahead to where the tool is going.

    A lock can leave the arm at a singularity, where the swing that frees it gains nothing at first,
    so a greedy step starts it too late. The scout has no speed limit, and little cost for moving.
    """

    def __init__(self, arm: Arm, config: Config, period: float) -> None:
        self._settings = settings = config.get(AllocationSettings)
        self._ticks = settings.look_ahead / period
        self._kinematics = Kinematics(arm)
        nimble = {"step_weight": settings.step_weight / 10, "speed": 1.0}
        self._allocation = Allocation(arm, config.override({"allocation": nimble}), period=1.0)
        self.reset()

    def reset(self) -> None:
        self._scout: Array | None = None

    def step(
        self, q: Array, healthy: Response, motion: Array, capability: Array, need: float
    ) -> Array | None:
        """The joint motion (7,) that would prepare the arm, or None if it needs none.

        The `healthy` arm's tool moves by `motion` (3,) a tick. `need` is the arm's shortfall.
        """
        if not (self._ticks and need):
            self._scout = None
            return None
        # A joint that is blocked one way may be so for the scout too, wherever that is.
        free = ~impaired_joints(capability)
        scout = q if self._scout is None else q + free * (self._scout - q).clip(-_LEASH, _LEASH)
        target, cap = healthy.position + self._ticks * motion, self._settings.angle_cap
        for _ in range(_STEPS):
            position, rotation, jacobian = self._kinematics.tool_state(scout)
            local, error = tool_error(jacobian, rotation, target - position, healthy.rotation, cap)
            scout = scout + self._allocation.step(
                scout, local, error, healthy.posture, capability * free[:, None], _STRIDE
            )
        self._scout = scout
        return need * (scout - q)
