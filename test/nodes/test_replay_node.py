"""What a replay may start. test_recorder_node.py runs one."""

import pytest
from bag_builder import commands, merged, states, write_bag

from capable_ros.nodes import graph
from capable_ros.nodes.processes import preflight
from capable_ros.robot.errors import UserError


def test_a_replay_has_no_node_that_commands_and_a_namespace_of_its_own():
    arguments = graph.resolve({"replay": "true", "bag": "a", "record": "b", "namespace": "/cell"})
    modules = {node.module for node in graph.nodes(arguments)}
    assert modules == {"player_node", "replay_node", "encoder_node", "recorder_node"}
    assert arguments["namespace"] == "/cell/replay"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"replay": "true", "driver": "panda"}, "no argument of a replay 'driver'"),
        ({"replay": "true", "method": "oracle"}, "no encoder to replay"),
        ({"replay": "true", "bag": "absent"}, "no such file"),
        ({"replay": "true", "bag": "other"}, "no recording of a run of this graph"),
        ({"replay": "true", "record": "other"}, "overwrites nothing"),
        ({"bag": "other"}, "needs replay.launch.py"),
    ],
)
def test_a_mistake_is_refused_before_any_node_starts(tmp_path, monkeypatch, given, cause):
    monkeypatch.chdir(tmp_path)
    write_bag(tmp_path / "other", merged(states(seconds=0.2), commands(seconds=0.2)))
    with pytest.raises(UserError, match=cause):
        preflight(graph.resolve(given))
