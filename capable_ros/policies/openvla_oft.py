"""The client of OpenVLA-OFT's `vla-scripts/deploy.py`: JSON over HTTP."""

import http.client
from typing import Any, ClassVar

import json_numpy

from capable_ros.policies.base import Observation
from capable_ros.policies.conventions import Conventions
from capable_ros.policies.server import (
    CONNECT_TIMEOUT,
    MAX_REPLY_BYTES,
    TOO_LARGE,
    BadReply,
    ServerPolicy,
)


class OftConventions(Conventions):
    section: ClassVar[str] = "openvla_oft"


class OftPolicy(ServerPolicy):
    section = OftConventions
    schemes = ("http", "https")
    usual_port = 8777

    def holds_one_suite(self) -> bool:
        return True

    def _ask(self, observation: Observation) -> Any:
        body = self._post(json_numpy.dumps(self._request(observation)).encode())
        try:
            reply = json_numpy.loads(body)
        except (ValueError, TypeError, LookupError, RecursionError):
            raise BadReply(f"sent {body[:40]!r}, which is not JSON with arrays.") from None
        # Whatever goes wrong in the server, its status is 200 and its reply this one word.
        if isinstance(reply, str) and reply == "error":
            raise BadReply(
                'answered "error"; its log has the cause.\n'
                f"It needs --num_images_in_input {len(self.conventions.views)} "
                "and the checkpoint's --unnorm_key."
            )
        return reply

    def _post(self, request: bytes) -> bytes:
        address = self.address
        secure = address.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        # One connection a request: the server drops idle ones after five seconds.
        connection = kind(address.netloc, timeout=CONNECT_TIMEOUT)
        path = address.path.rstrip("/").removesuffix("/act") + "/act"
        try:
            connection.connect()
            connection.sock.settimeout(None)
            self._connected(connection.sock)
            connection.request("POST", path, request, {"Content-Type": "application/json"})
            with connection.getresponse() as response:
                if response.status != http.client.OK:
                    raise BadReply(f"answered POST {path} with HTTP status {response.status}.")
                body = response.read(MAX_REPLY_BYTES + 1)
        except (http.client.RemoteDisconnected, http.client.IncompleteRead):
            raise BadReply("closed the connection.") from None
        except http.client.HTTPException:
            raise BadReply("does not speak HTTP.") from None
        finally:
            connection.close()
        if len(body) > MAX_REPLY_BYTES:
            raise BadReply(TOO_LARGE)
        return body
