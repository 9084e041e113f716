import pytest

from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import MAX_YAML_BYTES, Config
from capable_ros.robot.workspace import Workspace


def load(tmp_path, content):
    path = tmp_path / "cell.yaml"
    path.write_bytes(content)
    return Config.load(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_equals_a_clean_one(tmp_path, encoding):
    text = "action:\r\n  translation_scale: 1e-3  # µ\r\n  rate: 10\r\nworkspace:\r\n"
    clean = Config.load().override({"action": {"translation_scale": 0.001, "rate": 10.0}})
    assert load(tmp_path, text.encode(encoding)).get(ActionSpace) == clean.get(ActionSpace)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"action:\n  rat: 10\n", "'rat'. Did you mean 'rate'"),
        (b"actoin:\n  rate: 10\n", "Did you mean 'action'"),
        (b"action:\n  rate: 0\n", "action.rate: .*greater than or equal to 2"),
        (b"action:\n  rate: .nan\n", "action.rate"),
        (b"action:\n  rate: 10\n  rate: 20\n", "line 3 .*duplicate key"),
        (b"action:\n\trate: 10\n", "line 2 is not valid YAML"),
        (b"action:\n  rate: 2024-13-45\n", "not valid YAML: month"),
        (b"action: 3\n", "must hold 'key: value' lines"),
        (b"action: !!python/object/apply:os.getcwd []\n", "not valid YAML"),
        (b"workspace:\n  upper: [1, 1, -1]\n", "must be below upper"),
        pytest.param(b"#" * (MAX_YAML_BYTES + 1), "limit of 1 MB", id="huge"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        config = load(tmp_path, content)
        config.get(ActionSpace), config.get(Workspace)
