"""The client of openpi's `scripts/serve_policy.py`."""

from typing import Any, ClassVar

from capable_ros.policies.base import Observation
from capable_ros.policies.conventions import Conventions
from capable_ros.policies.server import CONNECT_TIMEOUT, BadReply
from capable_ros.policies.websocket import WebsocketPolicy


class OpenpiConventions(Conventions):
    section: ClassVar[str] = "openpi"


class OpenpiPolicy(WebsocketPolicy):
    section = OpenpiConventions
    byte_keys = True

    def _greet(self) -> None:
        try:
            self._receive(CONNECT_TIMEOUT)  # the checkpoint's metadata
        except TimeoutError:
            raise BadReply("sent no greeting. Is it an openpi server?") from None

    def _ask(self, observation: Observation) -> Any:
        request = self._request(observation)
        self._open()
        self._send(request)
        reply = self._receive()
        if "actions" not in reply:
            raise BadReply(f"sent no 'actions', only {list(reply)!r:.80}.")
        return reply["actions"]
