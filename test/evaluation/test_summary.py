import pytest

from capable_ros.evaluation.summary import summarise
from capable_ros.evaluation.tables import tables
from capable_ros.robot.errors import UserError

LOCK = "lock:joint3"


def rows(method, fault, successes, task="a", **columns):
    fixed = {"task": task, "method": method, "fault": fault, **columns}
    return [
        {"episode": episode, "success": success, "steps": 100 if success else 220} | fixed
        for episode, success in enumerate(successes)
    ]


def result(summary, method, fault):
    (found,) = (r for r in summary["results"] if (r["method"], r["fault"]) == (method, fault))
    return found


FROZEN = rows("none", "healthy", [1, 1, 1, 1, 0]) + rows("none", LOCK, [0, 0, 0, 0, 0])


def test_a_method_is_compared_with_both_baselines():
    others = rows("classical", LOCK, [1, 0, 0, 0, 0]) + rows("capable", LOCK, [1, 1, 1, 0, 0])
    found = result(summarise(FROZEN + others, {}, {}), "capable", LOCK)
    assert {name: d["value"] for name, d in found["versus"].items()} == {
        "none": 0.6,
        "classical": 0.4,
    }
    assert found["recovered_share"]["value"] == pytest.approx(0.75)
    assert found["steps_to_success"] == 100


def test_checkpoints_give_a_deviation_and_no_extra_starts():
    seeds = [[1, 1, 1, 1, 0], [1, 1, 1, 0, 0], [1, 1, 0, 0, 0]]
    own = [
        row for n, seed in enumerate(seeds) for row in rows("paper", LOCK, seed, checkpoint=str(n))
    ]
    summary = summarise(own, {}, {})
    assert result(summary, "paper", LOCK)["success"]["starts"] == 5
    (table,) = (table for table in tables(summary) if table.title.startswith("Over checkpoints"))
    assert table.rows == [[LOCK, "60.0 ± 20.0 (3)"]]


def test_a_group_is_pooled_once_all_of_its_faults_have_run():
    groups = {"both": [LOCK, "lock:joint1"], "unrun": [LOCK, "lock:joint7"]}
    summary = summarise(FROZEN + rows("none", "lock:joint1", [1, 1, 1, 1, 0]), groups, {})
    assert list(summary["groups"]) == ["both"]
    assert result(summary, "none", "both")["success"]["value"] == 0.4


def test_an_unfinished_cell_is_marked():
    success = tables(summarise(FROZEN + rows("capable", LOCK, [1, 1]), {}, {}))[0]
    assert success.header == ["fault", "starts", "none", "capable"]
    assert success.rows[0][3] == "–" and success.rows[1][3].endswith("†2")
    assert "| lock:joint3 | 5 | 0.0 [0.0, 48.9] |" in success.markdown()


def test_a_missed_fault_counts_as_the_longest_delay():
    cells = [("a", "1", "2"), ("b", "1", "6"), ("c", "0", "1"), ("d", "", "")]
    own = [
        r for t, d, n in cells for r in rows("capable", LOCK, [1], t, detected=d, detection_ticks=n)
    ]
    found = result(summarise(own, {}, {}), "capable", LOCK)
    assert found["detection_ticks"] == 6 and found["detected"] == pytest.approx(2 / 3)


def test_results_are_split_by_reachability():
    own = rows("capable", LOCK, [1, 0], held="0") + rows("capable", LOCK, [0, 0], "b", held="1")
    found = result(summarise(own, {}, {LOCK: {"a": True, "b": False}}), "capable", LOCK)
    assert found["success_when_reachable"]["value"] == 0.5 and found["held_when_unreachable"] == 1


def test_an_episode_is_never_counted_twice():
    with pytest.raises(UserError, match="twice"):
        summarise(FROZEN + FROZEN[:1], {}, {})
