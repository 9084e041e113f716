"""Model servers on loopback: vla-eval's own, and mocks of OpenVLA-OFT's and openpi's protocols.

Each takes a `model`: a function from the decoded request to a chunk with LIBERO's gripper sign.
A model that raises fails the way that server does, and one that returns bytes has them sent.
"""

import contextlib
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import json_numpy
import msgpack
import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from capable_ros.control.history import History
from capable_ros.policies.base import Observation
from capable_ros.robot.arm import Arm
from capable_ros.robot.types import ArmState

CHUNK = np.column_stack([np.linspace(-0.5, 0.5, 48).reshape(8, 6), [-1] * 4 + [1] * 4])
HOST = "127.0.0.1"


@dataclass
class Server:
    model: object
    policy: str = ""  # its name, as a user gives it
    port: int = 0
    requests: list = field(default_factory=list)

    def infer(self, request):
        self.requests.append(request)
        return self.model(request)


def observation(q=None, instruction="pick up the cup"):
    arm = Arm.load()
    state = ArmState(arm.home if q is None else q, np.zeros(7), np.array([0.03, 0.02]))
    random = np.random.default_rng(0)
    images = {n: random.integers(0, 256, (256, 256, 3), np.uint8) for n in ("agentview", "wrist")}
    return Observation(
        History(arm, 0.05).step(state), instruction, np.array([-0.6, 0, 0.9]), images
    )


@contextlib.contextmanager
def openvla_oft_server(model, port=0):
    server = Server(model)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json_numpy.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                reply = server.infer(request)
                if not isinstance(reply, bytes):
                    rows = np.array(reply, dtype=float)
                    rows[..., -1] = 0.5 - 0.48 * rows[..., -1]
                    reply = json_numpy.dumps(list(rows)).encode()
            except RuntimeError:
                reply = b'"error"'
            with contextlib.suppress(OSError):
                self.send_response(200 if self.path == "/act" else 404)
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, port), Handler) as http:
        server.port = http.server_port
        server.policy = f"openvla_oft:http://{HOST}:{server.port}"
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            http.shutdown()


@contextlib.contextmanager
def openpi_server(model, port=0):
    server, connections = Server(model), []

    def unpack(fields):
        if b"__ndarray__" not in fields:
            return fields
        return np.frombuffer(fields[b"data"], fields[b"dtype"]).reshape(fields[b"shape"])

    def pack(array):
        layout = {b"dtype": array.dtype.str, b"shape": array.shape}
        return {b"__ndarray__": True, b"data": array.tobytes(), **layout}

    def handle(connection):
        connections.append(connection)
        with contextlib.suppress(ConnectionClosed):
            connection.send(msgpack.packb({}))
            for frame in connection:
                try:
                    reply = server.infer(msgpack.unpackb(frame, object_hook=unpack))
                except RuntimeError as error:
                    return connection.send(f"Traceback (most recent call last):\n{error!r}\n")
                if not isinstance(reply, bytes):
                    reply = msgpack.packb({"actions": reply, "server_timing": {}}, default=pack)
                connection.send(reply)
        return None

    listener = serve(handle, HOST, port, max_size=None, compression=None, close_timeout=0.1)
    server.port = listener.socket.getsockname()[1]
    server.policy = f"openpi:ws://{HOST}:{server.port}"
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    try:
        yield server
    finally:
        for connection in connections:
            connection.close()
        listener.shutdown()


@contextlib.contextmanager
def vla_eval_server(model, port=0, chunk_size=None, wishes=None, spec=None, name="Replay"):
    from anyio.from_thread import start_blocking_portal
    from vla_eval.model_servers.predict import PredictModelServer
    from vla_eval.model_servers.serve import serve_async

    server = Server(model)

    def predict(_, request, __):
        reply = server.infer(request)
        return {"junk": reply} if isinstance(reply, bytes) else {"actions": reply}

    methods = {
        "predict": predict,
        "get_observation_params": lambda _: wishes or {},
        "get_action_spec": lambda _: spec or {},
        "get_observation_spec": lambda _: {},
    }
    upstream = type(name, (PredictModelServer,), methods)(chunk_size=chunk_size)
    with start_blocking_portal() as portal:
        task, server.port = portal.start_task(serve_async, upstream, HOST, port)
        server.policy = f"vla_eval:ws://{HOST}:{server.port}"
        try:
            yield server
        finally:
            task.cancel()


SERVERS = {
    "openvla_oft": openvla_oft_server,
    "openpi": openpi_server,
    "vla_eval": vla_eval_server,
}
