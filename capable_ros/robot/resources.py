"""Where the shipped `config/`, `models/` and `launch/` folders are."""

from functools import cache
from pathlib import Path

from capable_ros.robot.errors import UserError


def resource(*parts: str) -> Path:
    """A shipped file or folder, such as `resource("models", "panda.urdf")`."""
    return _root().joinpath(*parts)


@cache
def _root() -> Path:
    package = Path(__file__).resolve().parents[1]
    # A checkout keeps them beside the package; pip and colcon put them under the install prefix.
    candidates = [package.parent, *(prefix / "share" / "capable_ros" for prefix in package.parents)]
    for root in candidates:
        if (root / "config" / "arms" / "panda.yaml").is_file():
            return root
    raise UserError(f"the config and models folders are missing near {package}; reinstall.")
