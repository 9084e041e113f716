"""References as trajectories for a `joint_trajectory_controller`."""

import math

from capable_ros.drivers.follower import Follower, State

PERIOD = 0.02  # s between trajectories, and between their points
_LONGEST_STEP = 0.04  # s: after a stall the arm carries on from where it stopped
_TAIL = 0.2  # s at rest, since the controller refuses a trajectory that has already ended


def next_trajectory(follower: Follower, elapsed: float) -> list[tuple[float, State]]:
    """States, by their time from now; the last trajectory was made `elapsed` ago.

    It begins on the last one, so the controller never restarts from the measured arm, which would
    turn a soft servo's sag into drift. It ends at rest, so the arm stops if no other follows.
    """
    follower.advance(elapsed)
    follower.plan(min(elapsed, _LONGEST_STEP))
    times = [PERIOD * n for n in range(math.ceil(follower.time_to_rest / PERIOD) + 1)]
    return [(time, follower.preview(time)) for time in (*times, times[-1] + _TAIL)]
