import numpy as np
import pytest

from capable_ros.control.libero_response import LiberoResponse
from capable_ros.policies.scripted.response import response
from capable_ros.sim.simulator import simulated_arm


@pytest.mark.parametrize("bearing", [0.0, 0.8])
@pytest.mark.parametrize("axis", range(3))
def test_it_foresees_a_chunk_of_the_rigid_body_model(bearing, axis):
    arm = simulated_arm()
    twin = LiberoResponse(arm, 0.05)
    twin.reset(arm.home + bearing * np.eye(7)[0])
    position, twist, delta = twin.position, np.zeros(6), 0.03 * np.eye(6)[axis] + 1e-9
    start = position
    for _ in range(8):
        twin.step(delta)
        step, twist = (response(bearing) @ np.concatenate([delta, twist])).reshape(2, 6)
        position = position + step[:3]
    assert np.linalg.norm(twin.position - start) > 0.03
    assert np.linalg.norm(twin.position - position) < 0.008
