"""The skills that bring a thing somewhere: pick, place and push."""

import math

import numpy as np

from capable_ros.policies.scripted.hand import TIP, UP, Hand, pointing_down
from capable_ros.policies.scripted.motion import Move, pause, travel
from capable_ros.policies.scripted.plan import Plan
from capable_ros.policies.scripted.shapes import COARSE, bounds, thinned
from capable_ros.policies.scripted.world import Region, Thing, World
from capable_ros.robot.types import GRIPPER_CLOSE, GRIPPER_OPEN, Array

_LIFT = 0.08 * UP
_RELEASE_TICKS = 6
_PRESS = 0.004  # m below the surface that a dragging finger aims at


def pick(world: World, hand: Hand, thing: Thing, plan: Plan) -> list[Move]:
    above = thing.points[:, 2].max() - plan.position[2] + TIP + 0.025
    reach = Move(plan.position, plan.rotation, GRIPPER_OPEN)
    heights = world.heights(COARSE, without=thing)
    return [travel(hand, reach, heights, above, None), *_grip(hand, plan.position, plan)]


def place(world: World, hand: Hand, thing: Thing, region: Region, plan: Plan) -> list[Move]:
    if hand.ticks_to_grip(plan.width) and math.dist(hand.position, plan.position) < 0.02:
        return _grip(hand, plan.position, plan)
    # The thing may sit in the hand otherwise than planned.
    turn = plan.place_rotation @ hand.rotation.T
    held = turn @ (thing.centre - hand.position)
    held[2] = ((thing.points - hand.position) @ turn[2]).min()
    position = region.centre + plan.place - held
    lower = Move(position, plan.place_rotation, GRIPPER_CLOSE, tolerance=0.01)
    heights = world.heights(COARSE, without=thing)
    return [
        travel(hand, lower, heights, 0.03, thinned(thing.points, 0.01)),
        pause(position, plan.place_rotation, GRIPPER_OPEN, _RELEASE_TICKS),
        Move(position + _LIFT, plan.place_rotation, GRIPPER_OPEN),
    ]


def push(world: World, hand: Hand, thing: Thing, region: Region) -> list[Move]:
    """Slides a dish along the table with closed fingers inside its rim."""
    centre, half = bounds(thing.points)
    way = (region.centre - centre) * (1, 1, 0)
    touch = centre + 0.3 * half[0] * way / max(np.linalg.norm(way), 1e-9)
    touch[2] = centre[2] + TIP - _PRESS
    rotation, offset = pointing_down(0.0), hand.position - centre
    drag = Move(touch + way - _PRESS * UP, rotation, GRIPPER_CLOSE, speed=0.6)
    if math.hypot(*offset[:2]) < half[0] and offset[2] < half[2] + TIP:
        return [drag]
    reach = Move(touch, rotation, GRIPPER_CLOSE, ticks=2)
    return [travel(hand, reach, world.heights(COARSE), 0.03, None), drag]


def _grip(hand: Hand, position: Array, plan: Plan) -> list[Move]:
    return [
        pause(position, plan.rotation, GRIPPER_CLOSE, hand.ticks_to_grip(plan.width)),
        Move(position + _LIFT, plan.rotation, GRIPPER_CLOSE),
    ]
