import torch
from torch import nn
from torch.distributions import Normal, TanhTransform, TransformedDistribution

from capable_ros.networks.film import Actor, Critic, Film
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.settings import Config


def settings(**switches):
    torch.manual_seed(0)
    return Config({"network": switches}).get(NetworkSettings)


def test_film_is_the_papers_formula():
    torch.manual_seed(0)
    film, features, z = Film(10), torch.randn(5, 10), 3 * torch.randn(5, 64)
    expected = (1 + 0.5 * film.scale(z).tanh()) * features + 0.5 * film.shift(z).tanh()
    torch.testing.assert_close(film(features, z), expected)


def test_a_draw_comes_with_its_density():
    actor = Actor(settings())
    bias = torch.tensor([0.3] * 6 + [-1.0] * 6)
    actor.trunk.output.bias.data = bias
    output, log_density = actor.sample(torch.randn(50, 169), torch.randn(50, 64))
    squashed = TransformedDistribution(Normal(bias[:6], bias[6:].exp()), TanhTransform())
    torch.testing.assert_close(log_density, squashed.log_prob(output).sum(-1), atol=1e-3, rtol=0)


def test_actor_and_critic_read_the_latent_unless_it_is_ablated():
    for conditioning in ("film", "concatenate", "none"):
        network = settings(conditioning=conditioning)
        actor, critic = Actor(network), Critic(network)
        nn.init.normal_(actor.trunk.output.weight, std=0.1)
        seen, z, u = torch.randn(169), torch.randn(64), torch.zeros(6)
        assert torch.equal(actor(seen, z), actor(seen, -z)) == (conditioning == "none")
        assert torch.equal(critic(seen, z, u), critic(seen, -z, u)) == (conditioning == "none")


def test_without_history_the_observation_holds_no_past_step():
    seen = Actor(settings(history=False)).normalise(torch.ones(169))
    assert seen.tolist() == [1] * 31 + [0] * 96 + [1] * 42
