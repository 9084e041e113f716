"""Removes the shared-memory files that Fast DDS leaves behind when a node is killed."""

import contextlib
import fcntl
import os
import re
import time
from collections.abc import Set
from pathlib import Path

FOLDER = Path("/dev/shm")
# A segment or a port, its lock files and its mutex. Fast DDS was called Fast RTPS until version 3.
_FILE = re.compile(r"(?:sem\.)?(fast(?:dds|rtps)_(?:[0-9a-f]{16}|port\d+))(?:_el|_sl|_mutex)?")
_YOUNG = 0.5  # s in which a file's owner may have yet to lock it


def dds_files(folder: Path = FOLDER) -> set[Path]:
    return {file for file in folder.glob("*fast*") if _FILE.fullmatch(file.name)}


def abandoned(before: Set[Path], folder: Path = FOLDER) -> set[Path]:
    """This user's files that were not there `before`, and that no living process has locked."""
    found = set()
    for file in dds_files(folder) - before:
        with contextlib.suppress(OSError):  # its owner has removed it meanwhile
            name, status = _FILE.sub(r"\1", file.name), file.stat()
            ours = status.st_uid == os.getuid() and time.time() - status.st_ctime > _YOUNG
            if ours and not any(_locked(folder / f"{name}_{kind}") for kind in ("el", "sl")):
                found.add(file)
    return found


def _locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False
