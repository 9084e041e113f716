"""An output folder that belongs to one configuration."""

import fcntl
import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from capable_ros.networks.atomic import write_atomically
from capable_ros.robot.errors import UserError

FORMAT = 1
RUN_FILE = "run.json"
_LOCK_FILE = ".lock"


@contextmanager
def output_folder(path: Path, command: str, identity: Mapping[str, Any]) -> Iterator[Path]:
    """Holds `path` for one process. It must be new, empty, or an earlier run's that agrees.

    `identity` names, as JSON values, everything that the results depend on. A name that the folder
    has not seen is added; one with another value is refused.
    """
    identity = json.loads(json.dumps(identity))
    with ExitStack() as stack:
        try:
            path.mkdir(parents=True, exist_ok=True)
            ours = {_LOCK_FILE, f".{RUN_FILE}.partial"}
            if not (path / RUN_FILE).exists() and {file.name for file in path.iterdir()} - ours:
                raise UserError(f"{path} holds other files. Choose a new or empty --out.")
            lock = stack.enter_context((path / _LOCK_FILE).open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another run is writing to {path}. Wait for it to end.") from None
        except OSError as error:
            raise UserError(f"cannot use {path} as a folder: {error.strerror}.") from None
        known = read_identity(path, command) if (path / RUN_FILE).exists() else {}
        if change := difference(known, identity):
            raise UserError(f"{path} holds another configuration: {change}.\nChoose a new --out.")
        run = {"format": FORMAT, "command": command, "identity": known | identity}
        write_json(path / RUN_FILE, run)
        yield path


def read_identity(path: Path, *commands: str) -> dict[str, Any]:
    """What the results in `path` depend on, as `output_folder` stored it."""
    try:
        run = json.loads((path / RUN_FILE).read_bytes())
        version, made_by, identity = run["format"], run["command"], dict(run["identity"])
    except OSError as error:
        raise UserError(f"cannot read {path / RUN_FILE}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path / RUN_FILE} is damaged, or another program's.") from None
    if version != FORMAT:
        raise UserError(f"{path / RUN_FILE} has format {version}; this version reads {FORMAT}.")
    if made_by not in commands:
        raise UserError(f"{path} holds the output of `{made_by}`, not of `{commands[0]}`.")
    return identity


def difference(known: Mapping[str, Any], identity: Mapping[str, Any]) -> str:
    """In words, the first name that the two hold with different values; else empty."""
    for name, now in identity.items():
        if (before := known.get(name, now)) == now:
            continue
        while isinstance(before, dict) and isinstance(now, dict):
            key = next(k for k in before | now if before.get(k, ...) != now.get(k, ...))
            name, before, now = f"{name}.{key}", before.get(key), now.get(key)
        return f"{name} was {before!r:.80} and is now {now!r:.80}"
    return ""


def write_atomic(path: Path, content: str | bytes) -> None:
    """Whenever the process is killed, `path` holds either its old content or the new one."""
    write_atomically(
        path, content.encode(errors="replace") if isinstance(content, str) else content
    )


def write_json(path: Path, content: object) -> None:
    write_atomic(path, json.dumps(content, indent=1, allow_nan=False) + "\n")
