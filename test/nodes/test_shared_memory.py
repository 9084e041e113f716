import fcntl
import time

from capable_ros.nodes.shared_memory import abandoned, dds_files


def test_only_new_files_without_a_living_owner_are_abandoned(tmp_path):
    def make(*names):
        files = {tmp_path / name for name in names}
        for file in files:
            file.touch()
        return files

    make("fastdds_port7000")
    before = dds_files(tmp_path)
    make("fastdds_port7411", "fastdds_port7411_sl", "sem.fastdds_port7411_mutex", "fastdds_notes")
    dead = make(f"fastrtps_{'a' * 16}", f"fastrtps_{'a' * 16}_el", "sem.fastdds_port7413_mutex")
    time.sleep(0.6)
    make(f"fastdds_{'b' * 16}")  # its owner has yet to lock it
    with (tmp_path / "fastdds_port7411_sl").open() as held:
        fcntl.flock(held, fcntl.LOCK_SH)
        assert abandoned(before, tmp_path) == dead
