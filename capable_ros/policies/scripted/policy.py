"""Picks the skill for the first unmet goal. How far a skill has come is read from the scene."""

import math

from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.scripted import carrying, operating
from capable_ros.policies.scripted.hand import Hand
from capable_ros.policies.scripted.motion import Move, chunk, pause
from capable_ros.policies.scripted.plan import Plan, make_plan
from capable_ros.policies.scripted.world import World, observed_world
from capable_ros.robot.types import GRIPPER_OPEN, Array

_MOVED = 0.008  # m: a thing that has moved farther is planned for anew
_CARRIED = 0.05  # m: one that has moved this far between open fingers is being let go
_OPEN_ENOUGH = 0.7  # of a drawer's span, to put something in it


class ScriptedPolicy(Policy):
    """Stands in for a VLA. It remembers nothing but the grasp and the place that it has chosen."""

    reads_scene = True

    def __init__(self) -> None:
        self._world: World | None = None
        self._plans: dict[str, Plan | None] = {}

    def reset(self) -> None:
        self._plans.clear()

    def infer(self, observation: Observation) -> Array:
        self._world = observed_world(observation, self._world)
        hand = Hand.observed(observation)
        return chunk(hand, self._moves(self._world, hand))

    def _moves(self, world: World, hand: Hand) -> list[Move]:
        # A goal may hold before the thing has been let go.
        for goal in world.goals:
            plan = self._plans.get(goal[1])
            if plan and len(hand.around((thing := world.thing(goal[1])).points)):
                if hand.closing:
                    return carrying.place(world, hand, thing, world.region(goal[2]), plan)
                if math.dist(thing.centre, plan.seen_at) > _CARRIED:
                    return carrying.let_go(hand)
        goal, met = world.agenda[0]
        if met:
            return [pause(hand.position, hand.rotation, GRIPPER_OPEN, 0)]
        moves = self._skill(world, hand, goal)
        if moves[0].gripper == GRIPPER_OPEN:
            opening = pause(hand.position, hand.rotation, GRIPPER_OPEN, hand.ticks_to_let_go())
            return [opening, *moves]
        return moves

    def _skill(self, world: World, hand: Hand, goal: list[str]) -> list[Move]:
        verb, mechanism = goal[0], world.mechanism(goal[-1])
        if mechanism is not None:
            if verb in ("turnon", "turnoff"):
                return operating.turn_knob(world, hand, mechanism, on=verb == "turnon")
            if verb == "close":
                return operating.close_drawer(world, hand, mechanism)
            if verb == "open":
                return operating.open_drawer(world, hand, mechanism, 1.05)
            if mechanism.slides and mechanism.travel < _OPEN_ENOUGH * mechanism.span:
                return operating.open_drawer(world, hand, mechanism, _OPEN_ENOUGH + 0.13)
        thing, plan = world.thing(goal[1]), self._plans.get(goal[1])
        if plan is None or math.dist(thing.centre, plan.seen_at) > _MOVED:
            plan = self._plans[goal[1]] = make_plan(world, goal)
        if plan is None:
            return carrying.push(world, hand, thing, world.region(goal[2]))
        return carrying.pick(world, hand, thing, plan)
