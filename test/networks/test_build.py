import pytest

from capable_ros.networks.build import make_predictor
from capable_ros.networks.film import Actor, Critic
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config


def settings(**switches):
    return Config({"network": switches}).get(NetworkSettings)


def size(*modules):
    return sum(weight.numel() for module in modules for weight in module.parameters())


def millions(**switches):
    network = settings(**switches)
    heads = (Actor(network), Critic(network), Critic(network))
    return size(make_predictor("paper", network), *heads) / 1e6


def test_sizes_are_the_published_ones():
    assert millions() == pytest.approx(0.82, abs=0.005)
    assert millions(shared=False) == pytest.approx(1.23, abs=0.005)
    assert millions(attention=False) == pytest.approx(0.71, abs=0.015)


def test_the_baselines_encoder_is_within_one_percent():
    ours, theirs = (make_predictor(m, settings()).encoder for m in ("paper", "global_history"))
    assert size(theirs) == pytest.approx(size(ours), rel=0.01)


@pytest.mark.parametrize(
    ("method", "switches", "cause"),
    [
        ("paper", {"encoder": "absent.module:Encoder"}, "No module named 'absent'"),
        ("paper", {"encoder": "training_plugins:Absent"}, "no attribute 'Absent'"),
        ("paper", {"encoder": "training_plugins:NarrowEncoder"}, r"got .*\(2, 5\)"),
        ("paper", {"encoder": "encoder.py"}, "network.encoder"),
        ("global_history", {"attention": False}, "network.attention is an ablation of 'paper'"),
    ],
)
def test_a_wrong_encoder_is_named(method, switches, cause):
    with pytest.raises(UserError, match=cause):
        make_predictor(method, settings(**switches))
