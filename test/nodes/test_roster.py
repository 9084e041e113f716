from types import SimpleNamespace

from capable_ros.nodes.roster import Roster


def test_only_a_restarted_stage_has_to_wait_for_its_inputs():
    roster = Roster(["encoder"])

    def awaited(pid, now):
        roster.hear(SimpleNamespace(stage="encoder", pid=pid, episode=1), now)
        return bool(roster.awaited(1, now))

    assert [awaited(1, 0), awaited(2, 1), awaited(2, 4), awaited(2, 4.5)] == [0, 1, 1, 0]
