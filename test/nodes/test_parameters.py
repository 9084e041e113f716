import os
import subprocess
import sys

import pytest
from live_graph import domain_environment

from capable_ros.control.settings import ControllerSettings
from capable_ros.nodes import graph
from capable_ros.nodes.parameters import read_parameters
from capable_ros.nodes.session import discovery_environment
from capable_ros.robot.errors import UserError


def test_a_parameter_overrides_the_file_and_an_integer_serves_as_a_float(tmp_path):
    (tmp_path / "cell.yaml").write_text("controller: {yield_torque: 9, yield_rate: 0.5}")
    given = {"config": str(tmp_path / "cell.yaml"), "controller.yield_torque": 20}
    parameters = read_parameters(["config"], [ControllerSettings], given | {"use_sim_time": True})
    declared = {name: value for name, value, _ in parameters.declarations}
    assert repr(declared["controller.yield_torque"]) == "20.0"
    assert declared["controller.yield_rate"] == 0.5
    assert all(descriptor.description for *_, descriptor in parameters.declarations)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"controller.yeild_rate": 0.5}, "Did you mean 'yield_rate'"),
        ({"controller.yield_rate": 2.0}, "less than or equal to 1"),
        ({"fault": "healthy"}, "no parameter 'fault'"),
    ],
)
def test_a_bad_parameter_is_refused(given, cause):
    with pytest.raises(UserError, match=cause):
        read_parameters(["config"], [ControllerSettings], given)


def test_a_node_with_an_unknown_parameter_exits_with_one_line(tmp_path, domain):
    module = "capable_ros.nodes.residual_node"
    done = subprocess.run(
        [sys.executable, "-m", module, "--ros-args", "-p", "metod:=none"],
        env=os.environ | domain_environment(domain, tmp_path),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert done.stderr.startswith("error: no parameter 'metod'. Did you mean 'method'?")
    assert len(done.stderr.splitlines()) == 1


def test_only_a_driver_is_given_the_fault():
    assert {node.name for node in graph.NODES if "fault" in node.parameters} == {"driver"}


def test_the_description_needs_only_the_standard_library():
    root = os.fspath(graph.__file__).rsplit(os.sep, 3)[0]
    code = f"import sys; sys.path.insert(0, {root!r}); import capable_ros.nodes.graph"
    subprocess.run([sys.executable, "-I", "-S", "-c", code], check=True)


def test_discovery_is_confined_on_each_distribution():
    default = graph.resolve({})["discovery"]
    assert discovery_environment(default, "humble") == {"ROS_LOCALHOST_ONLY": "1"}
    assert discovery_environment(default, "jazzy")["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert discovery_environment("subnet", "kilted")["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "SUBNET"
