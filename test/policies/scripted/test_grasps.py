import numpy as np
import pytest

from capable_ros.policies.scripted.grasps import grasps
from capable_ros.policies.scripted.hand import about_vertical
from capable_ros.policies.scripted.shapes import lattice
from capable_ros.policies.scripted.world import Thing


def box(half, yaw=0.0):
    rotation = about_vertical(yaw)
    return Thing(1, np.zeros(3), rotation, lattice(half, 0.005) @ rotation.T)


def cup(radius, height):
    angles, heights = np.meshgrid(np.linspace(0, 2 * np.pi, 80), np.linspace(0, height, 20))
    wall = np.stack([radius * np.cos(angles), radius * np.sin(angles), heights], axis=-1)
    return Thing(1, np.zeros(3), np.eye(3), wall.reshape(-1, 3))


@pytest.mark.parametrize("yaw", [0.0, 0.7, -1.0])
def test_a_box_is_taken_across_its_narrow_side(yaw):
    best = min(grasps(box((0.06, 0.02, 0.03), yaw)), key=lambda grasp: grasp.cost)
    assert (best.yaw, best.width) == pytest.approx((yaw, 0.04))
    assert best.position == pytest.approx([0, 0, 0.008])


def test_a_cup_is_taken_by_the_rim_with_one_finger_inside():
    found = [grasp for grasp in grasps(cup(0.06, 0.08)) if not grasp.cost]
    assert len(found) >= 16
    for grasp in found:
        opening = about_vertical(grasp.yaw)[:, 1]
        assert abs(grasp.position @ opening) == pytest.approx(0.06, abs=0.005)
        assert 0.05 < grasp.position[2] < 0.075


def test_a_flat_dish_and_a_box_wider_than_the_hand_have_no_grasp():
    assert grasps(cup(0.07, 0.015)) == grasps(box((0.05, 0.05, 0.03))) == []
