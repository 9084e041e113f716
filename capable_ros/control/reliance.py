"""How far the controller relies on each joint, given its estimated capability."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from capable_ros.control.health import (
    COMMANDED,
    HEALTHY_ABOVE,
    IMPAIRED_BELOW,
    STUCK_BELOW,
    impaired_joints,
)
from capable_ros.control.settings import ControllerSettings
from capable_ros.control.stops import AT_STOP, Stops
from capable_ros.robot.arm import Arm
from capable_ros.robot.joints import DOF, REACHING
from capable_ros.robot.types import Array, Snapshot, Transition

Mask = NDArray[np.bool_]

# Estimates between these are stretched over 0 to 1, so that noise near either end moves nothing.
_STUCK, _HEALTHY = 0.15, 0.85
_CERTAIN = 0.998  # a healthy joint in free motion is estimated above this
_ALONE = 0.4  # a joint lags alone if no other has this share of its servo torque
# Shares of the servo error that saturates its torque. A held joint gives by less than the first.
_PLAY, _STRAINED = 0.2, 0.6
_CRAWL = 0.08  # rad/s
_BOUNCE = 2  # ticks for which a joint may fly back from a stop
_JAMMED_AFTER, _CALM_AFTER = 0.5, 2.5  # s
_SPEED_UP, _START = 3.0, 0.005  # a weak joint's next step: so many times its last, plus rad
_IRREPLACEABLE = np.isin(np.arange(DOF), REACHING)


class Plan(NamedTuple):
    capability: Array  # (7, 2) to plan with
    doubted: Mask  # (7, 2) motion that is missed there is put down to a fault, and won back
    at_stop: Mask  # (7, 2)
    impaired: Mask  # (7,) by the estimate, or at a stop
    driven: Mask  # (7,) weak, and yet driven as a healthy joint
    limp: Mask  # (7,) swinging freely


_FULL = Plan(np.ones((DOF, 2)), *np.zeros((2, DOF, 2), dtype=bool), *np.zeros((3, DOF), dtype=bool))


class Reliance:
    """Adds to the estimate what one tick cannot tell: stops, lone lag, and joints that are
    impaired, but which it would be worse to spare."""

    def __init__(self, arm: Arm, settings: ControllerSettings, period: float) -> None:
        self._period = period
        # Nothing can make up for these two, so they are given up on sooner.
        self._fast = settings.limp_speed * period * np.where(_IRREPLACEABLE, 0.075, 1.0)
        self._stiffness, self._saturating = arm.stiffness, arm.torque / arm.stiffness
        self._stops = Stops(arm, settings, period)
        self.reset()

    def reset(self) -> None:
        self._swung, self._calm_in, self._patience, self._moved = np.zeros((4, DOF))
        self._stops.reset()
        self._lagging: int | None = None

    def step(self, snapshot: Snapshot, estimate: Array) -> Plan:
        if estimate.min() >= _CERTAIN and not self._stops.known:
            self.reset()
            return _FULL
        last = snapshot.last
        if not last.trusted:
            last = replace(last, realised=np.zeros(DOF), servo_error=np.zeros(DOF))
        level = np.maximum(estimate[:, 0], estimate[:, 1])
        room = self._stops.step(snapshot.q, last.servo_error, estimate)
        graded = (estimate.min(axis=1) >= STUCK_BELOW) & (room.min(axis=1) == 1.0)
        limp, needed = self._limp(last, level), self._needed(last, level, graded)
        stretched = np.minimum(np.maximum((estimate - _STUCK) / (_HEALTHY - _STUCK), 0.0), 1.0)
        stretched = np.minimum(stretched, room)
        doubted = estimate < HEALTHY_ABOVE
        if (joint := self._lags_alone(last, level)) is not None:
            doubted[joint] = estimate[joint] < _CERTAIN
        doubted[limp | self._flat_out(last)] = False
        at_stop = room < AT_STOP
        stretched[limp | needed], at_stop[limp | needed] = 1.0, False
        impaired = impaired_joints(estimate) | at_stop.any(axis=1)
        return Plan(stretched, doubted, at_stop, impaired, needed & ~limp, limp)

    def _limp(self, last: Transition, level: Array) -> Mask:
        """A joint without torque recoils when its neighbours speed up. To make up for that they
        speed up more, until the arm is flung over. So one that swings fast is not chased."""
        against = -last.realised * np.sign(last.servo_error)
        fast = (level < IMPAIRED_BELOW) & (against > self._fast)
        self._swung = (self._swung + 1) * fast
        self._calm_in = np.where(self._swung > _BOUNCE, _CALM_AFTER, self._calm_in - self._period)
        return self._calm_in > 0

    def _needed(self, last: Transition, level: Array, graded: Mask) -> Mask:
        """A joint that no other can stand in for is driven for as long as it obeys at all, or is
        `graded`: estimated to make some of each step, with no stop near."""
        weak = level < IMPAIRED_BELOW
        self._moved = (self._moved + last.realised) * weak
        play = _PLAY * self._saturating
        moves = self._moved * np.sign(last.servo_error) > play
        self._moved[np.abs(self._moved) > play] = 0.0
        pushed = np.abs(last.servo_error) > COMMANDED
        self._patience = (
            np.where(moves, _JAMMED_AFTER, self._patience - self._period * pushed) * weak
        )
        return _IRREPLACEABLE & (level < HEALTHY_ABOVE) & (graded | (self._patience > 0))

    def _flat_out(self, last: Transition) -> Mask:
        """A joint that gives its all would wind up and overshoot, if its loss were won back. That
        does not hold for one that only crawls, which the tool has to wait for."""
        strained = np.abs(last.servo_error) > _STRAINED * self._saturating
        return _IRREPLACEABLE & strained & (np.abs(last.realised) > _CRAWL * self._period)

    def _lags_alone(self, last: Transition, level: Array) -> int | None:
        """The joint that has done so for two ticks. Contact soon holds several back."""
        torque = np.abs(self._stiffness * last.servo_error) * (level >= IMPAIRED_BELOW)
        second, first = torque.argsort()[-2:].tolist()
        before = self._lagging
        self._lagging = first if torque[second] < _ALONE * torque[first] else None
        return before if before == self._lagging else None


def keep_pace(step: Array, driven: Mask, realised: Array) -> Array:
    """Slows the other joints to the pace of the `driven` ones. Their share of the `step` (7,)
    alone would move the tool another way."""
    if not driven.any():
        return step
    expected = _SPEED_UP * np.abs(realised[driven]) + _START
    share = (expected / np.maximum(np.abs(step[driven]), expected)).min()
    return np.where(driven, step, share * step)
