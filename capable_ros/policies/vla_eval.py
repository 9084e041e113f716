"""The client of AllenAI's `vla-eval serve`, which fronts many models."""

import time
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from capable_ros.policies.base import Observation
from capable_ros.policies.chunking import NO_JOINT_SPACE
from capable_ros.policies.conventions import Conventions
from capable_ros.policies.server import BadReply, last_line
from capable_ros.policies.websocket import WebsocketPolicy
from capable_ros.robot.types import GRIPPER_CLOSE, Array

PROTOCOL_VERSION = 1
# Euler deltas pass as rotation vectors, as in vla-eval's own LIBERO: small ones are the same.
_DELTAS = ("delta_xyz", "axis_angle", "euler_xyz", "raw")
# The gripper formats that a server can declare, and the settings that agree with each.
_GRIPPERS = {
    "binary_close_positive": ("close_positive",),
    "binary_close_negative": ("close_negative",),
    "binary_close_01": ("close_one",),
    "continuous_01": ("close_one", "close_zero"),
}


class VlaEvalConventions(Conventions):
    section: ClassVar[str] = "vla_eval"

    server_chunk: int = Field(
        ge=1,
        le=1000,
        description="Actions to collect for one observation from a server that hands them out "
        "singly: its chunk_size, or 1 to observe anew for each.",
    )


class VlaEvalPolicy(WebsocketPolicy):
    section = VlaEvalConventions
    byte_keys = False
    conventions: VlaEvalConventions

    def holds_one_suite(self) -> bool:
        with self._exchange():
            self._open()
        self.close()
        return self._model == "OFTModelServer"

    def _greet(self) -> None:
        self._sequence, self._instruction = 0, ""
        hello = self._call("hello", {"protocol_version": PROTOCOL_VERSION}, "hello")
        if (version := hello.get("protocol_version")) != PROTOCOL_VERSION:
            raise BadReply(f"speaks protocol {version!r:.20}, not {PROTOCOL_VERSION}.")
        self._model = hello.get("model_server")
        self._wishes = _mapping(hello.get("observation_params"))
        if self._wishes.get("absolute_action"):
            raise BadReply("emits absolute poses; only end-effector deltas are supported.")
        for name, part in _mapping(hello.get("action_spec")).items():
            self._check_action(name, str(_mapping(part).get("format")))

    def _check_action(self, name: str, form: str) -> None:
        if name == "gripper":
            if self.conventions.gripper not in (fits := _GRIPPERS.get(form, ())) and fits:
                raise BadReply(
                    f"declares a {form} gripper: set vla_eval.gripper to {' or '.join(fits)}."
                )
        elif "joint" in f"{name} {form}":
            raise BadReply(f"emits {form!r:.40}: {NO_JOINT_SPACE}")
        elif form not in _DELTAS:
            raise BadReply(f"emits {form!r:.40}; only end-effector deltas are supported.")

    def _ask(self, observation: Observation) -> Any:
        self._open()
        if observation.instruction != self._instruction:
            # A new episode also empties the server's buffer of the old instruction's actions.
            self._instruction = observation.instruction
            self._post("episode_start", {"task": self._task(observation.instruction)})
        request = self._observation(observation)
        first = self._act(request)
        if not _single(first):
            return first
        # While its buffer lasts the server reads no observation.
        rest = [self._act(request) for _ in range(self.conventions.server_chunk - 1)]
        return [first, *rest]

    def _task(self, instruction: str) -> dict[str, Any]:
        if (start := self._start) is None:
            return {"name": instruction}
        where = {"suite": start.task.suite, "task_id": start.task.index, "episode_idx": start.index}
        return {"name": instruction, **where}

    def _observation(self, observation: Observation) -> dict[str, Any]:
        """A server that states any wishes gets only what it asks for, as from vla-eval itself."""
        wishes, layout = self._wishes, self.conventions.state
        images = list(self.images(observation).items())
        request: dict[str, Any] = {
            "images": dict(images if not wishes or wishes.get("send_wrist_image") else images[:1]),
            self.conventions.instruction_key: observation.instruction,
        }
        if wishes.get("quat_no_antipodal"):
            parts = tuple(part.removesuffix("_shortest") for part in layout.parts)
            layout = layout.model_copy(update={"parts": parts})
        if layout.parts and (not wishes or wishes.get("send_state")):
            request[layout.key] = layout.vector(observation)
        return request

    def _act(self, request: dict[str, Any]) -> Any:
        reply = self._call("observation", request, "action")
        return reply.get("actions", reply.get("action"))

    def _gripper(self, values: Array) -> Array:
        # vla-eval's LIBERO closes on whatever does not open.
        signs = super()._gripper(values)
        return np.where(signs == 0, GRIPPER_CLOSE, signs)

    def _post(self, kind: str, payload: dict[str, Any]) -> None:
        self._sequence += 1
        self._send(
            {"type": kind, "payload": payload, "seq": self._sequence, "timestamp": time.time()}
        )

    def _call(self, kind: str, payload: dict[str, Any], answer: str) -> dict[str, Any]:
        self._post(kind, payload)
        reply = self._receive()
        got, body = str(reply.get("type")), _mapping(reply.get("payload"))
        if got == "error":
            raise BadReply(f"reports an error: {last_line(body.get('error'))}.")
        if got != answer:
            raise BadReply(f"answered {kind!r} with {got!r:.40}. Is it a vla-eval server?")
        if reply.get("seq") != self._sequence:
            raise BadReply(
                f"answered request {self._sequence} with reply {reply.get('seq')!r:.20}."
            )
        return body


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _single(actions: object) -> bool:
    """Whether `actions` is one action, as opposed to a chunk."""
    if isinstance(actions, np.ndarray):
        return actions.ndim == 1
    return isinstance(actions, list) and all(isinstance(x, int | float) for x in actions)
