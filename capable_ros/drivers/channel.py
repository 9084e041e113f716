"""Messages between the driver and its 1 kHz process. Neither can block the other."""

import contextlib
import json
import socket
from typing import Any

Message = dict[str, Any]


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.connection = connection
        self.closed = False  # the other end is gone

    def send(self, **message: Any) -> None:
        # A full buffer means that the other end is paused, which both sides' timeouts catch.
        with contextlib.suppress(BlockingIOError, ConnectionError):
            self.connection.send(json.dumps(message).encode())

    def receive(self) -> list[Message]:
        """All that has arrived."""
        messages = []
        while not self.closed:
            try:
                packet = self.connection.recv(8192)
            except BlockingIOError:
                break
            except ConnectionResetError:  # it left with mail unread; its last words still follow
                continue
            if packet:
                messages.append(json.loads(packet))
            self.closed = not packet
        return messages
