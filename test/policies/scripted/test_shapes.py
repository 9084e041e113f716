import mujoco
import numpy as np
import pytest

from capable_ros.policies.scripted.shapes import FINE, HeightMap, bounds, lattice, surface_points

BODY = """<mujoco><worldbody><body>
  <geom type="box" size="0.05 0.02 0.01" pos="0.1 0 0" euler="0 0 90"/>
  <geom type="sphere" size="1" contype="0" conaffinity="0"/>
</body></worldbody></mujoco>"""


def test_a_body_is_the_surface_of_what_collides():
    points = surface_points(mujoco.MjModel.from_xml_string(BODY), 1)
    centre, half = bounds(points)
    assert centre == pytest.approx([0.1, 0, 0]) and half == pytest.approx([0.02, 0.05, 0.01])
    assert np.isclose(np.abs(points - centre), half).any(axis=1).all()


def test_a_shape_is_lifted_over_a_thin_wall_and_has_room_beside_it():
    wall = lattice((0.001, 0.1, 0.05), 0.012) + np.array([0.2, 0, 0.05])
    heights = HeightMap(wall, floor=0.0, cell=FINE)
    plate = lattice((0.02, 0.02, 0), FINE)
    places = np.array([[0.19, 0, 0.03], [0.1, 0, 0.03], [0.2, 0, 0.12], [5, 5, 0.03]])
    assert heights.lift(plate + places[:, None]) == pytest.approx([0.07, -0.03, -0.02, -0.03])
