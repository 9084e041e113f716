"""The skills that bring a thing somewhere: pick, place and push."""

import math

from capable_ros.policies.scripted.hand import TIP, UP, Hand, pointing_down
from capable_ros.policies.scripted.motion import Move, pause, travel
from capable_ros.policies.scripted.plan import Plan
from capable_ros.policies.scripted.shapes import COARSE, bounds, thinned
from capable_ros.policies.scripted.world import Region, Thing, World
from capable_ros.robot.types import GRIPPER_CLOSE, GRIPPER_OPEN, Array

_LIFT = 0.08 * UP
_RELEASE_TICKS = 6
_STROKE, _PRESS = 0.08, 0.015  # m ahead and down: where a dragging finger aims


def pick(world: World, hand: Hand, thing: Thing, plan: Plan) -> list[Move]:
    above = thing.points[:, 2].max() - plan.position[2] + TIP + 0.025
    reach = Move(plan.position, plan.rotation, GRIPPER_OPEN)
    heights = world.heights(COARSE, without=thing)
    return [travel(hand, reach, heights, above, None), *_grip(hand, plan)]


def place(world: World, hand: Hand, thing: Thing, region: Region, plan: Plan) -> list[Move]:
    gripping = hand.ticks_to_grip(plan.width) or plan.escape.any()
    if gripping and math.dist(hand.position, plan.position) < 0.02 + math.hypot(*plan.escape):
        return _grip(hand, plan)
    # The thing may sit in the hand otherwise than planned.
    turn = plan.place_rotation @ hand.rotation.T
    held = turn @ (thing.centre - hand.position)
    held[2] = ((thing.points - hand.position) @ turn[2]).min()
    position = region.centre + plan.place - held
    lower = Move(position, plan.place_rotation, GRIPPER_CLOSE, tolerance=0.01)
    heights = world.heights(COARSE, without=thing)
    carry = travel(hand, lower, heights, 0.03, thinned(thing.points, 0.01))
    return [carry, *_release(position, plan.place_rotation)]


def let_go(hand: Hand) -> list[Move]:
    return _release(hand.position, hand.rotation)


def push(world: World, hand: Hand, thing: Thing, region: Region) -> list[Move]:
    """Slides a dish along the table with open fingers in it, so that it cannot tip."""
    centre, half = bounds(thing.points)
    # The longer axis goes first, which sweeps things aside where a diagonal would jam them ahead.
    way = ((region.centre - centre) * (1, 1, 0)) ** 3
    way /= max(math.hypot(*way), 1e-12)
    touch = centre + TIP * UP
    rotation, offset = pointing_down(0.0), hand.position - centre
    drag = Move(touch + _STROKE * way - _PRESS * UP, rotation, GRIPPER_OPEN, speed=0.6)
    if math.hypot(*offset[:2]) < half[0] / 2 and offset[2] < half[2] + TIP + 0.004:
        return [drag]
    reach = Move(touch, rotation, GRIPPER_OPEN, ticks=2)
    return [travel(hand, reach, world.heights(COARSE), 0.03, None), drag]


def _release(position: Array, rotation: Array) -> list[Move]:
    return [
        pause(position, rotation, GRIPPER_OPEN, _RELEASE_TICKS),
        Move(position + _LIFT, rotation, GRIPPER_OPEN),
    ]


def _grip(hand: Hand, plan: Plan) -> list[Move]:
    free = plan.position + plan.escape
    return [
        pause(plan.position, plan.rotation, GRIPPER_CLOSE, hand.ticks_to_grip(plan.width)),
        *([Move(free, plan.rotation, GRIPPER_CLOSE)] if _covered(hand, plan) else []),
        Move(free + _LIFT, plan.rotation, GRIPPER_CLOSE),
    ]


def _covered(hand: Hand, plan: Plan) -> bool:
    return bool((hand.position - plan.position) @ plan.escape < plan.escape @ plan.escape / 2)
