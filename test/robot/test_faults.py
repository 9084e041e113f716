import pytest

from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault, parse_faults


def test_faults_are_read_as_typed():
    assert parse_faults("healthy") == ()
    assert parse_faults("lock:panda_joint3@64+damping:joint1=2e+1") == (
        Fault("lock", 2, onset=64),
        Fault("damping", 0, 20.0),
    )


@pytest.mark.parametrize("text", ["softlock:joint7", "range:joint2=0.25@3", "lock:joint1@10-60"])
def test_a_fault_prints_as_it_is_typed(text):
    assert str(*parse_faults(text)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lok:joint3", "Did you mean 'lock'"),
        ("joint3", "FAMILY:JOINT"),
        ("lock:j2", "paper's j2"),
        ("lock:joint3=1", "no severity"),
        ("damping:joint3", "needs a severity"),
        ("authority:joint3=1.5", "from 0 to 1"),
        ("friction:joint3=nan", "needs a severity"),
        ("lock:joint3@60-10", "onset"),
        ("lock:joint3+lock:joint3@5", "twice"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(UserError, match=cause):
        parse_faults(text)
