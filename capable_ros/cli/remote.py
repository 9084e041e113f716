"""What the commands that talk to a running graph share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from capable_ros.nodes.session import require_ros
from capable_ros.robot.errors import UserError

if TYPE_CHECKING:
    from capable_ros.nodes.client import GraphClient


@dataclass(frozen=True, kw_only=True)
class Remote:
    namespace: str = ""
    """The graph's namespace."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """Where to look for the graph."""
    timeout: float = 10.0
    """Seconds to wait for it."""

    def connect(self) -> GraphClient:
        if not 0 < self.timeout <= 3600:
            raise UserError(f"--timeout must be above 0 and at most 3600 (got {self.timeout}).")
        require_ros()
        from capable_ros.nodes.client import GraphClient

        return GraphClient(self.namespace, self.discovery, timeout=self.timeout)
