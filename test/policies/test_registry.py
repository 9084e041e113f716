from pathlib import Path

import pytest
from policies.servers import observation

from capable_ros.policies.registry import check_policy, is_plugin, make_policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task, parse_tasks

DEFAULTS = Config({})
TWO_SUITES = parse_tasks(["libero_goal:0,1", "libero_10:0"])
A, B, C = (f"http://127.0.0.1:{port}" for port in (1, 2, 3))


def served(**servers):
    return DEFAULTS.override({"openvla_oft": {"servers": servers}})


def test_each_suite_gets_its_own_servers_in_turn():
    config = served(libero_goal=[A, B], libero_10=C)
    check_policy("openvla_oft", config, TWO_SUITES)

    def ports(task):
        return [make_policy("openvla_oft", config, Start(task, i)).address.port for i in range(4)]

    assert ports(Task("libero_goal", 0)) == [1, 2, 1, 2]
    assert ports(Task("libero_10", 0)) == [3] * 4


@pytest.mark.parametrize(
    ("name", "config", "message"),
    [
        (f"openvla_oft:{A}", DEFAULTS, "cannot serve both libero_goal and libero_10"),
        ("openvla_oft", served(libero_goal=[B, A], libero_10="http://localhost:1/act"), "both"),
        ("openvla_oft", served(libero_goal=A), "list libero_10 under openvla_oft.servers"),
        ("no_such.module:Class", DEFAULTS, "needs the module 'no_such'.*PYTHONPATH"),
        ("json:JSONDecoder", DEFAULTS, "no class 'JSONDecoder' with an `infer` method"),
    ],
)
def test_what_cannot_do_the_tasks_is_refused_beforehand(name, config, message):
    with pytest.raises(UserError, match=message):
        check_policy(name, config, TWO_SUITES)


def test_one_openpi_server_does_every_suite():
    check_policy("openpi:ws://127.0.0.1:1", DEFAULTS, TWO_SUITES)
    assert not make_policy(
        "openpi:ws://127.0.0.1:1", DEFAULTS, Start(TWO_SUITES[0])
    ).holds_one_suite()


@pytest.mark.parametrize("name", ["cloned:weights", "recorded:episodes"])
def test_a_short_path_is_not_taken_for_a_class(name):
    assert not is_plugin(name) and is_plugin("weights:Episodes")


def test_on_hardware_liberos_conventions_are_not_assumed():
    config = DEFAULTS.override({"openvla_oft": {"gripper": "close_one"}})
    with pytest.raises(UserError, match="'openvla_oft' section lacks views, state"):
        make_policy(f"openvla_oft:{A}", config, None)


def test_a_misspelt_policy_lists_the_choices():
    with pytest.raises(UserError, match="Choose from scripted, cloned"):
        make_policy(f"openvla:{A}", DEFAULTS, None)


def test_the_example_plugs_in_with_its_arguments(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")

    def chunk(**arguments):
        policy = make_policy(
            "my_policy:Lift", DEFAULTS.override({"plugin": {"arguments": arguments}}), None
        )
        assert policy.slow
        return policy.infer(observation())

    assert (len(chunk()), len(chunk(height=0))) == (8, 0)
    with pytest.raises(UserError, match=r"my_policy:Lift failed: TypeError.*'heigth'"):
        chunk(heigth=1)


def test_a_users_exit_is_reported_like_an_exception(tmp_path, monkeypatch):
    source = "class P:\n    def infer(self, seen):\n        raise SystemExit('no GPU')\n"
    (tmp_path / "leaving.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=r"leaving.py:3: SystemExit: no GPU"):
        make_policy("leaving:P", DEFAULTS, None).infer(observation())


def test_a_users_exception_is_reported_with_its_line(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text("class P:\n    def infer(self, seen):\n        1 / 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    policy = make_policy("broken:P", DEFAULTS, None)
    policy.reset()
    with pytest.raises(UserError, match=r"broken:P failed at .*broken.py:3: ZeroDivisionError"):
        policy.infer(observation())
