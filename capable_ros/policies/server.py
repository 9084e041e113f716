"""What the clients of all model servers share: conventions, a deadline, and errors by name."""

import contextlib
import socket
import threading
from collections.abc import Iterator
from typing import Any, ClassVar
from urllib.parse import SplitResult, urlsplit

import numpy as np

from capable_ros.policies.base import Observation, Picture, Policy
from capable_ros.policies.chunking import checked_chunk
from capable_ros.policies.conventions import Conventions
from capable_ros.policies.settings import InferenceSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array
from capable_ros.sim.state import Start

MAX_REPLY_BYTES = 1 << 20  # a chunk of a thousand actions is a tenth of this
CONNECT_TIMEOUT = 4.0  # s


class BadReply(Exception):
    """What a server did wrong, worded to follow its name."""


TOO_LARGE = "sent a reply larger than the limit of 1 MiB."


class ServerPolicy(Policy):
    """Connects on first use and again after any failure, so a late reply has nowhere to arrive."""

    slow = True
    section: ClassVar[type[Conventions]]
    schemes: ClassVar[tuple[str, str]]  # plain, encrypted
    usual_port: ClassVar[int]

    def __init__(self, url: str, config: Config, start: Start | None = None) -> None:
        self.conventions = config.get(self.section)
        self.address = self._parse(url)
        self.name = f"{self.section.section} server {url}"
        self.cameras = tuple(dict.fromkeys(view.camera for view in self.conventions.views))
        self._start = start
        self.timeout = config.get(InferenceSettings).timeout
        self._socket: socket.socket | None = None
        self._interrupted = threading.Event()

    @property
    def endpoint(self) -> tuple[object, ...]:
        """Equal for two spellings of one URL."""
        host = "127.0.0.1" if self.address.hostname == "localhost" else self.address.hostname
        return host, self.address.port, self.address.path.rstrip("/").removesuffix("/act")

    def holds_one_suite(self) -> bool:
        """Whether the server scales its actions by a single task suite's statistics."""
        return False

    def images(self, observation: Observation) -> dict[str, Picture]:
        """The images of a request, by the server's names for them."""
        views = self.conventions.views
        return {view.key: view.prepare(observation.images[view.camera]) for view in views}

    def reset(self) -> None:
        self.close()

    def infer(self, observation: Observation) -> Array:
        if not observation.instruction.strip():
            raise UserError(
                f"{self.name} needs an instruction: give instruction:=TEXT, "
                "or run `capable instruct TEXT`."
            )
        with self._exchange():
            chunk = checked_chunk(self._ask(observation), self.name)
            if not len(chunk):
                raise BadReply("returned no actions.")
        chunk = chunk[: self.conventions.chunk]
        return np.column_stack([chunk[:, :-1], self._gripper(chunk[:, -1])])

    def interrupt(self) -> None:
        self._interrupted.set()
        if connected := self._socket:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connected, socket.SHUT_RDWR)

    def _ask(self, observation: Observation) -> Any:
        """The actions in the server's reply, unchecked."""
        raise NotImplementedError

    def _gripper(self, values: Array) -> Array:
        return self.conventions.libero_gripper(values)

    def _request(self, observation: Observation) -> dict[str, Any]:
        """Images, state and instruction in one flat mapping."""
        conventions, layout = self.conventions, self.conventions.state
        state = {layout.key: layout.vector(observation)} if layout.parts else {}
        return (
            self.images(observation)
            | state
            | {conventions.instruction_key: observation.instruction}
        )

    def _connected(self, connection: socket.socket) -> None:
        """Puts a new connection under the deadline."""
        self._socket = connection
        if self._interrupted.is_set():
            self.interrupt()

    @contextlib.contextmanager
    def _exchange(self) -> Iterator[None]:
        # A timeout on each read would never end a reply that trickles.
        deadline = threading.Timer(self.timeout, self.interrupt)
        deadline.daemon = True
        if self._interrupted.is_set():  # it came too late for its request, and cut the connection
            self.close()
            self._interrupted.clear()
        deadline.start()
        try:
            yield
        except (UserError, BadReply, OSError) as error:
            timed_out = self._interrupted.is_set()
            self.close()
            if isinstance(error, UserError):
                raise
            if timed_out:
                problem = f"gave no reply within {self.timeout:g} s (inference.timeout)."
            elif isinstance(error, OSError):
                problem = f"cannot be reached: {error.strerror or error}. Is it running?"
            else:
                problem = str(error)
            raise UserError(f"{self.name} {problem}") from None
        finally:
            deadline.cancel()

    def _parse(self, url: str) -> SplitResult:
        with contextlib.suppress(ValueError):
            address = urlsplit(url)
            plain = url.isascii() and url.isprintable() and " " not in url and "@" not in url
            if plain and address.scheme in self.schemes and address.hostname and address.port != 0:
                address.hostname.encode("idna")
                return address
        example = f"{self.section.section}:{self.schemes[0]}://HOST:{self.usual_port}"
        raise UserError(f"{url!r} is not a server's URL. Write it as in {example}.")


def last_line(text: object) -> str:
    """The end of a server's own error text, which for a traceback is the cause."""
    lines = str(text).strip().splitlines() or [""]
    return repr(lines[-1][:200])
