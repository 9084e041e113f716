"""Which storage files make up a bag."""

import re
from pathlib import Path

from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import read_yaml

METADATA = "metadata.yaml"
METADATA_ROOT = "rosbag2_bagfile_information"
_STORAGE = re.compile(r"(?!\._)(.*?)(?:_(\d+))?\.(mcap|db3)(\.zstd?)?")


def storage_files(path: Path) -> tuple[list[Path], list[str]]:
    """The files of the bag at `path`, in order, and the names of those that it has lost."""
    if not path.exists():
        raise UserError(f"no bag at {path}: there is no such file or folder.")
    folder = path.parent if path.name == METADATA else path
    if not folder.is_dir():
        return [path], []
    listed = _listed(folder)
    present = [folder / name for name in listed if (folder / name).is_file()]
    parts: dict[tuple[str, str], dict[int, Path]] = {}
    for file in sorted(folder.iterdir(), reverse=True):  # an unpacked copy wins over its .zstd
        if (match := _STORAGE.fullmatch(file.name)) and file.is_file():
            parts.setdefault((match[1], match[3]), {})[int(match[2] or 0)] = file
    if len(parts) == 1:
        (numbered,) = parts.values()
        files = [numbered[number] for number in sorted(numbered)]
        # Metadata is written last, so it may be stale; and files get renamed or unpacked.
        lost = [name for name in listed if folder / name not in present]
        return files, lost if len(files) < len(listed) else []
    if present:
        return present, [name for name in listed if folder / name not in present]
    if parts:
        names = ", ".join(sorted(min(numbered.values()).name for numbered in parts.values()))
        raise UserError(f"{folder} holds the files of several bags; name one: {names}.")
    inner = ", ".join(sorted(str(found.parent) for found in folder.glob(f"*/{METADATA}"))[:5])
    hint = f" Bags inside it: {inner}." if inner else ""
    raise UserError(f"{folder} is not a bag: it holds no .mcap or .db3 file.{hint}")


def _listed(folder: Path) -> list[str]:
    """The files that the metadata names. The files describe themselves, so it may be absent."""
    try:
        paths = read_yaml(folder / METADATA)[METADATA_ROOT]["relative_file_paths"]
        return [Path(path).name for path in paths]
    except (UserError, KeyError, TypeError):
        return []
