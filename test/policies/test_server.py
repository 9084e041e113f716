"""What all three clients must do, whatever their server does."""

import socket
import threading

import numpy as np
import pytest
from policies.servers import CHUNK, HOST, SERVERS, observation

from capable_ros.policies.registry import make_policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task

START = Start(Task("libero_object", 0))
SEEN = observation()


@pytest.fixture(params=SERVERS)
def kind(request):
    return request.param


@pytest.fixture
def connect():
    policies = []

    def connect(name, **sections):
        policies.append(make_policy(name, Config({}).override(sections), START))
        return policies[-1]

    yield connect
    for policy in policies:
        policy.close()


def fail(_):
    raise RuntimeError("out of memory")


def test_a_chunk_arrives_with_liberos_gripper_sign(kind, connect):
    with SERVERS[kind](lambda _: CHUNK) as server:
        chunk = connect(server.policy).infer(SEEN)
    assert chunk == pytest.approx(CHUNK[: 5 if kind == "openpi" else 8], abs=1e-7)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (fail, 'answered "error"|reports an error: .*out of memory'),
        (lambda _: CHUNK * [1, 1, np.nan, 1, 1, 1, 1], "NaN"),
        (lambda _: CHUNK * [1, 1, 1, 1, 1, 1, np.inf], "NaN or infinity"),
        (lambda _: np.zeros((15, 8)), r"shape \(15, 8\)(.|\n)*joint-space"),
        (lambda _: np.zeros((8, 14)), r"shape \(8, 14\); expected \(n, 7\)"),
        (lambda _: np.zeros((0, 7)), "no actions"),
        (lambda _: b"<html>", "not JSON|not a msgpack|not an array"),
        (lambda _: bytes(100_000_000), "larger than the limit of 1 MiB"),
    ],
    ids=["error", "nan", "infinite gripper", "joints", "two arms", "empty", "junk", "100 MB"],
)
def test_a_bad_reply_names_the_server_and_the_next_request_works(kind, connect, model, message):
    models = [model, lambda _: CHUNK]
    with SERVERS[kind](lambda request: models.pop(0)(request)) as server:
        policy = connect(server.policy)
        with pytest.raises(UserError, match=message) as error:
            policy.infer(SEEN)
        assert f"{kind} server" in str(error.value) and f":{server.port}" in str(error.value)
        assert len(str(error.value).splitlines()) <= 2
        assert policy.infer(SEEN)[0] == pytest.approx(CHUNK[0])


def test_a_late_reply_is_never_taken_for_the_next(kind, connect):
    release = threading.Event()

    def model(_):
        first = len(server.requests) == 1
        release.wait(30)
        return -CHUNK if first else CHUNK

    with SERVERS[kind](model) as server:
        policy = connect(server.policy, inference={"timeout": 0.2})
        while not server.requests:
            with pytest.raises(UserError, match=r"no reply within 0.2 s \(inference.timeout\)"):
                policy.infer(SEEN)
        policy.timeout = 30
        release.set()
        assert policy.infer(SEEN)[0] == pytest.approx(CHUNK[0])


def test_a_waiting_request_can_be_interrupted(kind, connect):
    release = threading.Event()

    def model(_):
        policy.interrupt()
        release.wait(30)
        return CHUNK

    with SERVERS[kind](model) as server:
        policy = connect(server.policy)
        with pytest.raises(UserError):
            policy.infer(SEEN)
        release.set()


def test_a_dead_server_is_named_and_a_restarted_one_is_found_again(kind, connect):
    with SERVERS[kind](lambda _: CHUNK) as server:
        policy = connect(server.policy)
        policy.infer(SEEN)
    for message in ("closed the connection|cannot be reached", "cannot be reached"):
        with pytest.raises(UserError, match=f"{server.port} ({message})"):
            policy.infer(SEEN)
    with SERVERS[kind](lambda _: -CHUNK, server.port):
        assert policy.infer(SEEN)[0] == pytest.approx(-CHUNK[0])


def test_a_reply_that_trickles_still_times_out(connect):
    done = threading.Event()

    def trickle(listener):
        with listener.accept()[0] as peer:
            peer.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
            while not done.wait(0.02) and peer.recv(1 << 20, socket.MSG_PEEK):
                peer.sendall(b" ")
                peer.recv(2000)

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        url = f"openvla_oft:http://{HOST}:{listener.getsockname()[1]}"
        with pytest.raises(UserError, match="no reply within"):
            connect(url, inference={"timeout": 0.3}).infer(SEEN)
        done.set()


@pytest.mark.parametrize(
    ("client", "served", "message"),
    [
        ("openvla_oft:http", "openpi", "closed the connection|HTTP status|cannot be reached"),
        ("openpi:ws", "openvla_oft", "does not accept a websocket"),
        ("vla_eval:ws", "openpi", "Is it a vla-eval server"),
        ("openpi:ws", "vla_eval", "sent no greeting"),
    ],
)
def test_the_wrong_kind_of_server_is_an_error(connect, monkeypatch, client, served, message):
    monkeypatch.setattr("capable_ros.policies.openpi.CONNECT_TIMEOUT", 0.2)
    with SERVERS[served](lambda _: CHUNK) as server, pytest.raises(UserError, match=message):
        connect(f"{client}://{HOST}:{server.port}").infer(SEEN)


@pytest.mark.parametrize(
    "url", ["gpu:8777", "ws://gpu:8777", "http://", "http://gpu:port", "http://a b", "http://a..b"]
)
def test_a_bad_url_is_refused_with_an_example(connect, url):
    with pytest.raises(UserError, match="as in openvla_oft:http://HOST:8777"):
        connect(f"openvla_oft:{url}")
