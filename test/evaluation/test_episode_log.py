import csv

import numpy as np
import pytest

from capable_ros.evaluation.episode_log import EpisodeLog
from capable_ros.robot.errors import UserError

ROW = {"task": "t", "episode": 0, "method": "none", "fault": "healthy", "success": True, "steps": 9}
TEXTS = ["=1+1", "+x", "-x", "@SUM(A1)", "\t=1", " =1", "'quoted", 'a,"b"\nc\rd', "Würfel"]


def test_text_stays_text_and_reads_back_unchanged(tmp_path):
    log = EpisodeLog(tmp_path, ["error"])
    for text in TEXTS:
        log.append(ROW | {"task": text, "error": -1.5, "success": np.True_})
    with log.path.open(newline="", encoding="utf-8") as file:
        written = list(csv.DictReader(file))
    assert not any(row["task"].startswith(tuple("=+-@\t ")) for row in written)
    assert {(row["error"], row["success"]) for row in written} == {("-1.5", "1")}
    assert [row["task"] for row in EpisodeLog(tmp_path).rows] == TEXTS


def test_a_row_cut_short_is_dropped_and_the_next_starts_its_own_line(tmp_path):
    log = EpisodeLog(tmp_path)
    log.append(ROW)
    log.path.write_bytes(log.path.read_bytes() + b"t,1,none,hea")
    EpisodeLog(tmp_path).append(ROW | {"episode": 2})
    assert [row["episode"] for row in EpisodeLog(tmp_path).rows] == [0, 2]


def test_a_file_saved_by_a_spreadsheet_loses_nothing(tmp_path):
    text = "\ufefftask,episode,method,fault,success,steps,mine\r\nt,0,none,healthy,1,9,kept"
    (tmp_path / "episodes.csv").write_bytes(text.encode())
    assert EpisodeLog(tmp_path).rows == [ROW | {"mine": "kept"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task;episode;method;fault;success;steps\n", "comma-separated"),
        ("task,episode,method,fault,success,steps\nt,0,none,healthy,yes,9\n", "row 2"),
    ],
)
def test_a_damaged_file_is_named_and_kept(tmp_path, text, cause):
    (tmp_path / "episodes.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        EpisodeLog(tmp_path)
    assert (tmp_path / "episodes.csv").read_text() == text
