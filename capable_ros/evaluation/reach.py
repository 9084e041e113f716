"""What an impaired arm can reach, by inverse kinematics alone: no recovery method takes part."""

import math
from collections import deque
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from capable_ros.robot.arm import Arm
from capable_ros.robot.faults import Fault
from capable_ros.robot.kinematics import Kinematics
from capable_ros.robot.settings import Config, Settings
from capable_ros.robot.types import Array
from capable_ros.robot.workspace import Workspace

_ITERATIONS, _RESTARTS = 60, 12
_PATIENCE, _PROGRESS = 3, 0.9  # a search ends once that many steps leave this share of the cost
_MAX_STEP = 0.4  # rad
_AIM = 0.9  # of each tolerance, so that the search ends inside it
_TILT_LEVER = 0.1  # m that weigh as much as a radian


class ReachSettings(Settings):
    section: ClassVar[str] = "reach"

    distance: float = Field(gt=0, le=0.2, description="How near counts as reached, m.")
    tilt: float = Field(gt=0, le=3.2, description="Allowed error of the tool's axis, rad.")


def restricts(fault: Fault) -> bool:
    """A slow or weak joint still gets everywhere; a held or shortened one does not."""
    unpowered = fault.family == "authority" and fault.severity == 0
    return unpowered or fault.family in ("lock", "softlock", "range")


def impaired_limits(arm: Arm, faults: Iterable[tuple[Fault, Array]]) -> tuple[Array, Array]:
    """The joint limits under faults, each given with the arm's pose at its onset."""
    lower, upper = arm.lower.copy(), arm.upper.copy()
    for fault, q in faults:
        if restricts(fault):
            joint = fault.joint
            half = fault.severity * (arm.upper[joint] - arm.lower[joint]) / 2
            angle = np.clip(q[joint], lower[joint], upper[joint])
            lower[joint] = max(lower[joint], angle - half)
            upper[joint] = min(upper[joint], angle + half)
    return lower, upper


class Reach:
    """A target is a tool position and the direction of its axis. Yaw about that axis is free."""

    def __init__(self, arm: Arm, config: Config) -> None:
        self.arm, self.settings = arm, config.get(ReachSettings)
        self.box = config.get(Workspace).corners
        self._kinematics = Kinematics(arm)

    def target(self, q: Array) -> tuple[Array, Array]:
        position, rotation, _ = self._kinematics.tool_state(q)
        return position, rotation[:, 2]

    def search(self, q: Array, limits: tuple[Array, Array]) -> Array | None:
        """A pose within `limits` that puts the tool where `q` does, from any branch."""
        position, axis = self.target(q)
        seeds = [q, *np.random.default_rng(0).uniform(*limits, size=(_RESTARTS, len(q)))]
        found = (self.solve(position, axis, seed, limits) for seed in seeds)
        return next((pose for pose in found if pose is not None), None)

    def solve(
        self, position: Array, axis: Array, q: Array, limits: tuple[Array, Array]
    ) -> Array | None:
        """Damped least squares from `q`, on the errors that exceed their tolerance."""
        (lower, upper), settings = limits, self.settings
        q = q.clip(lower, upper)
        costs = [math.inf] * _PATIENCE
        for _ in range(_ITERATIONS):
            at, rotation, jacobian = self._kinematics.tool_state(q)
            gap, (x, y, z) = position - at, axis @ rotation
            distance, tilt = math.sqrt(gap @ gap), math.atan2(math.hypot(x, y), z)
            if distance <= settings.distance and tilt <= settings.tilt:
                points = self._kinematics.points(q)
                return q if ((self.box[0] <= points) & (points <= self.box[1])).all() else None
            rows, errors = (
                jacobian[:3],
                gap * max(0.0, 1 - _AIM * settings.distance / (distance or 1)),
            )
            if tilt > _AIM * settings.tilt:
                about = rotation @ (-y, x, 0) / max(math.hypot(x, y), 1e-9)
                rows = np.vstack([rows, _TILT_LEVER * about @ jacobian[3:]])
                errors = np.append(errors, _TILT_LEVER * (tilt - _AIM * settings.tilt))
            if distance < 2 * settings.distance:
                # Near the target only the distance counts, so that the tool may slide around it.
                rows = np.vstack([gap @ rows[:3] / (distance or 1), rows[3:]])
                errors = np.append(max(0.0, distance - _AIM * settings.distance), errors[3:])
            costs.append(float(errors @ errors))
            if costs[-1] > _PROGRESS * costs[-1 - _PATIENCE]:
                break
            pull = errors @ rows
            rows = rows * ~(((q <= lower) & (pull <= 0)) | ((q >= upper) & (pull >= 0)))
            damping = (1e-5 + 0.5 * costs[-1]) * np.eye(len(errors))
            step = np.linalg.solve(rows @ rows.T + damping, errors) @ rows
            if (size := np.abs(step).max()) < 1e-4:
                break
            q = (q + step * min(1.0, _MAX_STEP / size)).clip(lower, upper)
        return None

    def flood(self, q: Array, limits: tuple[Array, Array], grid: Array) -> NDArray[np.bool_]:
        """Which points of `grid` (rows, columns, 3) the tool can travel to from `q`, from one to
        the next, while it keeps the direction that it has there."""
        position, axis = self.target(q)
        reached = np.zeros(grid.shape[:2], dtype=bool)
        nearest = np.linalg.norm(grid - position, axis=2).argmin()
        row, column = divmod(int(nearest), len(grid[0]))
        waiting = deque([(row, column, q)])
        while waiting:
            row, column, seed = waiting.popleft()
            inside = 0 <= row < grid.shape[0] and 0 <= column < grid.shape[1]
            if not inside or reached[row, column]:
                continue
            if (pose := self.solve(grid[row, column], axis, seed, limits)) is not None:
                reached[row, column] = True
                moves = ((0, 1), (1, 0), (0, -1), (-1, 0))
                waiting.extend((row + down, column + right, pose) for down, right in moves)
        return reached
