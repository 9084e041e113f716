import numpy as np
import pytest
from servo_arm import ServoArm


def test_the_oracle_knows_a_lock_from_its_onset_only():
    arm = ServoArm("oracle", "lock:joint2@3").run([], 5)
    assert arm.capability[:, 1].tolist() == [[1, 1]] * 3 + [[0, 0]] * 2
    assert np.delete(arm.capability, 1, axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "faults",
    [
        ("damping:joint1=50", "damping:joint1=1000"),
        ("friction:joint1=5", "friction:joint1=40"),
        ("authority:joint1=0.25", "authority:joint1=0.05"),
    ],
)
def test_the_oracle_grades_a_fault(faults):
    mild, severe = (ServoArm("oracle", fault).run([], 1).capability[0, 0, 0] for fault in faults)
    assert 0 < severe < 0.5 < mild < 1


def test_the_oracle_blocks_a_range_in_one_direction():
    down, up = ServoArm("oracle", "range:joint1=0.01").run([0, 0.5], 20).capability[-1, 0]
    assert down == 1 and up < 0.5


def test_classical_finds_a_lock_and_its_release():
    arm = ServoArm("classical", "lock:joint1").run([0, 0.5], 20)
    assert arm.capability[-1, 0].max() < 0.2 and arm.capability[-1, 1:].min() > 0.8
    arm.set_faults("healthy")
    assert arm.run([0, -0.5], 40).capability[-1].min() > 0.8


@pytest.mark.parametrize("method", ["classical", "capable"])
def test_a_sudden_force_on_the_tool_is_no_fault(method):
    arm = ServoArm(method).run([0.1, 0.1, -0.5], 10)
    linear = arm.snapshot.jacobian[:3]
    arm.load = lambda dq: -3000 * linear[2] * (dq @ linear[2])  # as a table stops the descent
    assert arm.run([0.1, 0.1, -0.5], 20).capability.min() > 0.5
