import numpy as np
from random_ticks import random_ticks

from capable_ros.networks import features as f


def test_token_and_query_are_the_papers():
    (snapshot, action), (after, _) = random_ticks(5)[3:]
    row, last = np.r_[f.present(snapshot, action), f.outcome(after.last)], after.last
    assert row[f.TOKEN].shape == (7, 28) and row[f.QUERY].shape == (7, 14)
    for joint in range(7):
        state = [snapshot.q[joint], snapshot.dq[joint]]
        column, arm = snapshot.jacobian[:, joint], action.proposed[:6]
        done = np.r_[last.action.executed[:6], last.tool_step]
        token = np.r_[state, last.realised[joint], column, arm, done, 3 / 8]
        np.testing.assert_allclose(row[f.TOKEN][joint], token, atol=1e-6)
        np.testing.assert_allclose(row[f.QUERY][joint], np.r_[state, column, arm], atol=1e-6)
        np.testing.assert_allclose(row[f.QUERY][joint, f.QUERY_COLUMN], column, atol=1e-6)


def test_the_observation_has_169_values_in_the_papers_order():
    snapshot, action = random_ticks(4)[-1]
    motion = np.arange(96, dtype=np.float32).reshape(8, 12)
    observation = f.observation(motion, f.present(snapshot, action))
    arm = np.r_[snapshot.fingers, snapshot.q, snapshot.dq]
    rest = np.r_[arm, action.proposed, 3 / 8, 0.03, np.arange(96), snapshot.jacobian.T.ravel()]
    assert observation.shape == (169,)
    np.testing.assert_allclose(observation[:3], snapshot.position, atol=1e-6)
    np.testing.assert_allclose(observation[6:], rest, atol=1e-6)


def test_orientation_is_continuous_around_a_tool_that_points_down():
    angles = np.array([f.present(*tick)[f.ORIENTATION] for tick in random_ticks(50)])
    assert np.abs(np.diff(angles, axis=0)).max() < 0.1
