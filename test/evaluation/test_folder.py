import pytest

from capable_ros.evaluation.folder import output_folder, read_identity
from capable_ros.robot.errors import UserError


def claim(path, identity, command="eval"):
    with output_folder(path, command, identity):
        pass


def test_new_names_are_added_and_a_changed_value_is_refused_by_name(tmp_path):
    claim(tmp_path, {"seed": 0, "settings": {"sim": {"timestep": 0.002, "box": (1, 2)}}})
    claim(tmp_path, {"settings": {"sim": {"timestep": 0.002, "box": (1, 2)}}, "method": "a"})
    before = (tmp_path / "run.json").read_bytes()
    with pytest.raises(UserError, match=r"settings\.sim\.timestep was 0\.002 and is now 0\.005"):
        claim(tmp_path, {"new": 1, "settings": {"sim": {"timestep": 0.005, "box": (1, 2)}}})
    assert (tmp_path / "run.json").read_bytes() == before
    assert read_identity(tmp_path, "eval").keys() == {"seed", "settings", "method"}


def test_another_commands_folder_is_refused(tmp_path):
    claim(tmp_path, {}, "bag eval")
    with pytest.raises(UserError, match="output of `bag eval`"):
        claim(tmp_path, {})


@pytest.mark.parametrize("name", ["episodes.csv", "run.json"])
def test_a_strangers_file_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(UserError):
            claim(path, {})
    assert (tmp_path / name).read_text() == "mine"


def test_one_run_at_a_time(tmp_path):
    with output_folder(tmp_path, "eval", {}), pytest.raises(UserError, match="another run"):
        claim(tmp_path, {})
    claim(tmp_path, {})
