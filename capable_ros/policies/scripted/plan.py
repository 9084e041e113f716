"""Chooses a grasp and a place together, so that the hand fits at both."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import pinocchio as pin

from capable_ros.policies.scripted.grasps import grasps
from capable_ros.policies.scripted.hand import UP, about_vertical, outline, pointing_down
from capable_ros.policies.scripted.shapes import FINE, HeightMap, bounds, heading, top_of
from capable_ros.policies.scripted.world import Region, Thing, World
from capable_ros.robot.types import Array

# Costs, for each radian that the hand turns, and for each metre of the rest.
_TURNING, _BLOCKED, _CRAMPED, _DROPPING, _OFF_CENTRE, _REACHING = 0.3, 60.0, 2.0, 15.0, 2.0, 0.3
_EASY_REACH = 0.66  # m from the base
_SPOTS = 5  # the cheapest, which each grasp is tried at
_GLANCING = (0.9, 0.9, 1.0)  # a thing slips past what only its edge would touch
_ESCAPES = (0.01, 0.02, 0.03, 0.04)  # m
_GAP = 0.004  # m under a thing as it is let go


@dataclass(frozen=True)
class Plan:
    seen_at: Array  # the thing's centre when this was planned
    position: Array  # of the tool, at the grasp
    rotation: Array
    width: float
    escape: Array  # the way out from under an overhang, before the lift
    place: Array  # the thing's centre and its lowest height when let go, from the region's centre
    place_rotation: Array  # of the tool


@dataclass(frozen=True)
class _Spot:
    shift: Array  # of the thing's centre
    turn: Array  # (3, 3) of the thing
    bottom: float
    cost: float


def make_plan(world: World, goal: list[str]) -> Plan | None:
    """The cheapest way to bring a thing to its region, or None if no grasp takes it."""
    thing, region = world.thing(goal[1]), world.region(goal[2])
    heights, shape = world.heights(FINE, without=thing), outline(FINE)
    roomy = shape * (1.2, 1.15, 1.0)
    tilt = _tilt(region)
    spots = _spots(world, goal, heights, tilt)
    # The hand leans one way to take a thing that must be tilted, and the other way to leave it.
    lean = pin.exp3(-tilt / 2)
    options = []
    for grasp in grasps(thing):
        rotation = lean @ pointing_down(grasp.yaw)
        # The offset settles a tie between two sides, which noise would otherwise decide.
        reach = math.dist(grasp.position[:2], (world.base[0], world.base[1] + 0.1))
        cost = grasp.cost + _TURNING * abs(grasp.yaw - 0.02) + _REACHING * reach
        options.append((cost, grasp, rotation))
    escape = _escape(thing, heights)
    best, lowest = None, math.inf
    for cost, grasp, rotation in sorted(options, key=lambda option: option[0]):
        if cost + spots[0].cost >= lowest:
            break
        hand = grasp.position + shape @ rotation.T
        cost += _BLOCKED * max(0.0, float(heights.lift(hand)))
        cost += _CRAMPED * max(0.0, float(heights.lift(grasp.position + roomy @ rotation.T)))
        for spot in spots:
            if cost + spot.cost >= lowest:
                break
            placed = (hand - thing.centre) @ spot.turn.T + thing.centre + spot.shift
            raised = max(0.0, float(heights.lift(placed)))
            yaw = heading(spot.turn @ rotation[:, 0])
            total = cost + spot.cost + _DROPPING * raised
            total += _TURNING * abs(yaw - grasp.yaw) + max(0.0, abs(yaw) - 1.9)
            if total < lowest:
                place = np.append((thing.centre + spot.shift)[:2], spot.bottom + raised + _GAP)
                place -= region.centre
                ending = spot.turn @ rotation
                best = Plan(
                    thing.centre, grasp.position, rotation, grasp.width, escape, place, ending
                )
                lowest = total
    return best


def _escape(thing: Thing, heights: HeightMap) -> Array:
    """The shortest level way that frees the top of a thing from whatever hangs over it."""
    top = top_of(thing.points, 0.008) + 0.004 * UP
    if heights.lift(top) > 0:
        ways = np.array([about_vertical(k * np.pi / 4)[:, 0] for k in range(8)])
        for distance in _ESCAPES:
            if (free := heights.lift(top + distance * ways[:, None]) <= 0).any():
                away = ways[free].sum(axis=0)
                return (distance + 0.01) * away / max(math.hypot(*away), 1e-6)
    return np.zeros(3)


def _tilt(region: Region) -> Array:
    """The rotation vector that lays an upright thing along a sloping region, as on a rack."""
    if np.abs(region.rotation[2]).max() > 0.95:
        return np.zeros(3)
    axis = np.cross(UP, region.rotation[:, 2])
    return axis / np.linalg.norm(axis) * np.arccos(region.rotation[2, 2])


def _spots(world: World, goal: list[str], heights: HeightMap, tilt: Array) -> list[_Spot]:
    """Where the thing could come to rest, cheapest first."""
    thing, region = world.thing(goal[1]), world.region(goal[2])
    room = (np.abs(region.rotation) @ region.half)[:2]
    centre = region.centre[:2]
    turns = [np.eye(3), *_fitting_turns(thing, region, room, goal)]
    if tilt.any():
        turns, room = [pin.exp3(tilt)], np.zeros(2)
        length = thing.centre[2] - thing.points[:, 2].min()
        centre = centre + (length + 0.02) * region.rotation[:2, 2]
    spots = []
    for turn in turns:
        points = (thing.points - thing.centre) @ turn.T
        for offset, cost in _offsets(world, goal, room, bounds(points)[1][:2]):
            position = np.append(centre + offset, 0.0)
            position[2] = heights.lift(points * _GLANCING + position)
            stretch = max(0.0, math.dist(position[:2], world.base[:2]) - _EASY_REACH)
            cost += _DROPPING * (position[2] - region.centre[2]) + 2 * _OFF_CENTRE * stretch
            spots.append(
                _Spot(position - thing.centre, turn, position[2] + points[:, 2].min(), cost)
            )
    return sorted(spots, key=lambda spot: spot.cost)[:_SPOTS]


def _fitting_turns(thing: Thing, region: Region, room: Array, goal: list[str]) -> list[Array]:
    """The turns that lay a long thing along a narrow container."""
    half = bounds((thing.points - thing.centre) @ thing.rotation)[1]
    long_side = _longest_level_axis(thing.rotation, half)
    if goal[0] != "in" or np.abs(long_side @ thing.rotation) @ half < room.min():
        return []
    angle = heading(_longest_level_axis(region.rotation, region.half)) - heading(long_side)
    return [about_vertical(angle), about_vertical(angle + np.pi)]


def _longest_level_axis(rotation: Array, half: Array) -> Array:
    return rotation[:, np.argmax(half * (np.abs(rotation[2]) < 0.7))]


def _offsets(world: World, goal: list[str], room: Array, half: Array) -> list[tuple[Array, float]]:
    """Offsets from the region's centre for a thing of `half` size, each with its cost."""
    sharing = [other for other in world.goals if other[2:] == goal[2:]]
    if len(sharing) > 1:  # each keeps to its own side
        if goal[0] == "in":
            side = np.maximum(room - half - 0.006, 0.0)
        else:
            side = np.minimum(half + 0.012, 0.8 * room) * (half == half.min())
        return [(side * (1 if goal == sharing[0] else -1), 0.0)]
    slack = np.maximum(room - half, 0.0)
    x, y = (np.unique(np.linspace(-extent, extent, 5)) for extent in slack)
    return [(np.array(offset), _OFF_CENTRE * math.hypot(*offset)) for offset in product(x, y)]
