"""What the cloned policy's network is given: the instruction, the hand, and the goals' objects."""

from collections.abc import Sequence

import numpy as np
import pinocchio as pin

from capable_ros.policies.base import Observation
from capable_ros.policies.scripted.hand import Hand, pointing_down
from capable_ros.policies.scripted.world import World, observed_world
from capable_ros.robot.types import Array

GOALS = 2  # that it sees at a time, the unmet first
WAYS = 2 * GOALS  # for each goal: from the tool to its object, and from that to its region
STATE_SIZE = 15 + 9 * GOALS
_VERBS = ("in", "on", "open", "close", "turnon")
_WORKSPACE_CENTRE, _WORKSPACE_SIZE = np.array([0.55, 0.0, 0.15]), 0.15  # m, in the base frame
_SPEEDS = np.repeat([0.15, 0.5], 3)  # typical, in m/s and rad/s


class Features:
    """An observation as words (n,), ways (WAYS, 3) in metres, and a state of about unit size."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = list(vocabulary)
        self._world: World | None = None

    def __call__(self, observation: Observation) -> dict[str, Array]:
        world = self._world = observed_world(observation, self._world)
        hand = Hand.observed(observation)
        state = [
            (observation.snapshot.position - _WORKSPACE_CENTRE) / _WORKSPACE_SIZE,
            3 * pin.log3(hand.rotation @ pointing_down(0.0).T),
            hand.twist / _SPEEDS,
            [hand.opening / 0.02 - 2, np.tanh(hand.opening / 0.01), 2.0 * hand.closing - 1],
        ]
        ways, goals = np.zeros((GOALS, 2, 3)), np.zeros((GOALS, 9))
        for slot, (goal, met) in enumerate(world.agenda[:GOALS]):
            mechanism = world.mechanism(goal[-1])
            carried = goal[0] in ("in", "on")
            thing = mechanism.part if mechanism and not carried else world.thing(goal[1])
            ways[slot, 0] = thing.centre - hand.position
            if carried:
                ways[slot, 1] = world.region(goal[2]).centre - thing.centre
            opened = 2 * mechanism.travel / mechanism.span if mechanism else 0.0
            goals[slot] = [
                *(goal[0] == verb for verb in _VERBS),
                met,
                opened,
                *thing.rotation[:2, 0],
            ]
        said = words(observation.instruction)
        return {
            "words": np.array([float(word in said) for word in self.vocabulary]),
            "ways": ways.reshape(WAYS, 3),
            "state": np.concatenate([*state, goals.ravel()]),
        }


def words(instruction: str) -> set[str]:
    return set(instruction.lower().split())


def shapes(vocabulary: Sequence[str]) -> dict[str, list[int]]:
    return {"words": [len(vocabulary)], "ways": [WAYS, 3], "state": [STATE_SIZE]}
