"""Msgpack over a websocket, which both openpi and vla-eval speak."""

from typing import Any, ClassVar

import msgpack
import numpy as np
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from capable_ros.policies.server import (
    CONNECT_TIMEOUT,
    MAX_REPLY_BYTES,
    TOO_LARGE,
    BadReply,
    ServerPolicy,
    last_line,
)

_ARRAY_KEYS = ("__ndarray__", "data", "dtype", "shape")


class WebsocketPolicy(ServerPolicy):
    schemes = ("ws", "wss")
    usual_port = 8000
    byte_keys: ClassVar[bool]  # whether an array's keys are bytes, as opposed to text
    _connection: ClientConnection | None = None

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _open(self) -> None:
        if self._connection is not None:
            return
        try:
            opening = connect(
                self.address.geturl(),
                proxy=None,
                compression=None,
                max_size=MAX_REPLY_BYTES,
                open_timeout=CONNECT_TIMEOUT,
                close_timeout=0.2,
                ping_interval=None,  # a server that is busy inferring answers no ping
            )
            self._connection = opening.__enter__()  # it outlives this call; `close` ends it
        except WebSocketException as error:
            raise BadReply(f"does not accept a websocket: {last_line(error)}.") from None
        self._connected(self._connection.socket)
        self._greet()

    def _greet(self) -> None:
        """The protocol's opening on a new connection."""
        raise NotImplementedError

    def _send(self, message: dict[str, Any]) -> None:
        assert self._connection is not None
        try:
            self._connection.send(msgpack.packb(message, default=self._pack_array))
        except ConnectionClosed as closed:
            raise _why(closed) from None

    def _receive(self, timeout: float | None = None) -> dict[Any, Any]:
        assert self._connection is not None
        try:
            frame = self._connection.recv(timeout)
        except ConnectionClosed as closed:
            raise _why(closed) from None
        if isinstance(frame, str):
            raise BadReply(f"reports an error: {last_line(frame)}.")
        try:
            message = msgpack.unpackb(frame, object_hook=self._unpack_array)
        except (ValueError, TypeError, LookupError, OverflowError):
            message = None
        if not isinstance(message, dict):
            raise BadReply(f"sent {frame[:40]!r}, which is not a msgpack mapping.")
        return message

    @property
    def _keys(self) -> list[bytes | str]:
        return [key.encode() if self.byte_keys else key for key in _ARRAY_KEYS]

    def _pack_array(self, array: np.ndarray) -> dict[bytes | str, Any]:
        fields = (True, array.tobytes(), array.dtype.str, array.shape)
        return dict(zip(self._keys, fields, strict=True))

    def _unpack_array(self, fields: dict[bytes | str, Any]) -> Any:
        marker, data, dtype, shape = self._keys
        if marker not in fields:
            return fields
        return np.frombuffer(fields[data], fields[dtype]).reshape(fields[shape])


def _why(closed: ConnectionClosed) -> BadReply:
    too_large = closed.sent is not None and closed.sent.code == CloseCode.MESSAGE_TOO_BIG
    return BadReply(TOO_LARGE if too_large else "closed the connection. Did it stop or restart?")
