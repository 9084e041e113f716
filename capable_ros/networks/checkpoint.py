"""Checkpoints: a folder with a JSON description, safetensors weights and ONNX graphs. No torch.

A checkpoint holds named parts, such as `encoder` and `actor`. A part's files carry their hash in
their names and the description is replaced last, so a save that is cut short changes nothing.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from capable_ros.networks.atomic import write_atomically
from capable_ros.networks.runtime import Graph
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Record, validate

FORMAT = 1
DESCRIPTION = "checkpoint.json"
MAX_BYTES = 1 << 30  # of one file
ENCODER, ACTOR = "encoder", "actor"

Kind = Literal["safetensors", "onnx"]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class PartDescription(Record):
    network: dict[str, Any] = Field(description="What is needed to build the network again.")
    made: dict[str, Any] = Field(description="How it was made: command, seed, data, faults seen.")
    sha256: dict[Kind, Digest] = Field(min_length=2, description="Of each of its files.")
    action_space: ActionSpace | None = Field(description="What a residual was trained for.")
    encoder: Digest | None = Field(description="For an actor, the hash of its encoder's weights.")


class Description(Record):
    format: int
    method: str = Field(description="The method or policy that the checkpoint is for.")
    parts: dict[Annotated[str, Field(pattern=r"^\w+$")], PartDescription]


@dataclass(frozen=True)
class Part:
    """One network, ready to be stored. `networks.export.export` makes it from a torch module."""

    weights: bytes  # safetensors
    graph: bytes  # ONNX
    network: Mapping[str, Any] = field(default_factory=dict)
    made: Mapping[str, Any] = field(default_factory=dict)
    action_space: ActionSpace | None = None
    encoder: str | None = None  # for an actor, its encoder's `digest`

    @property
    def digest(self) -> str:
        return _sha256(self.weights)


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    method: str
    parts: Mapping[str, Part]

    @staticmethod
    def open(folder: Path, method: str | None = None) -> Checkpoint:
        """Reads and verifies every file. With `method`, a checkpoint for another is refused."""
        description = _read_description(folder)
        if method not in (None, description.method):
            raise UserError(f"checkpoint {folder} is for {description.method!r}, not {method!r}.")
        parts = {
            name: Part(
                _read_verified(folder, name, part, "safetensors"),
                _read_verified(folder, name, part, "onnx"),
                part.network,
                part.made,
                part.action_space,
                part.encoder,
            )
            for name, part in description.parts.items()
        }
        return Checkpoint(folder, description.method, parts)

    def __post_init__(self) -> None:
        encoder = self.parts[ENCODER].digest if ENCODER in self.parts else None
        for name, part in self.parts.items():
            if part.encoder not in (None, encoder):
                raise UserError(
                    f"checkpoint {self.folder}: its {name} was trained with another encoder. "
                    "Train it again with this one."
                )

    def part(self, name: str) -> Part:
        if name not in self.parts:
            raise UserError(f"checkpoint {self.folder} holds no {name}.")
        return self.parts[name]

    def graph(self, name: str, inputs: Mapping[str, list[int]] | None = None) -> Graph:
        """The part's network. With `inputs`, one that takes other names or shapes is refused."""
        origin = f"the {name} of checkpoint {self.folder}"
        graph = Graph(self.part(name).graph, origin)
        if inputs is not None and list(graph.shapes.items()) != list(inputs.items()):
            raise UserError(f"{origin} takes {graph.shapes}, where {inputs} is needed.")
        return graph

    def save(self) -> None:
        """Replaces the checkpoint in `folder`, and leaves any other file there alone."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            stale = _files(self.folder, _read_description(self.folder))
        except UserError:
            stale = set()
        parts = {}
        for name, part in self.parts.items():
            contents: dict[Kind, bytes] = {"safetensors": part.weights, "onnx": part.graph}
            parts[name] = described = PartDescription(
                network=dict(part.network),
                made=dict(part.made),
                sha256={kind: _sha256(content) for kind, content in contents.items()},
                action_space=part.action_space,
                encoder=part.encoder,
            )
            for kind, content in contents.items():
                write_atomically(_path(self.folder, name, described, kind), content)
        description = Description(format=FORMAT, method=self.method, parts=parts)
        text = description.model_dump_json(indent=2) + "\n"
        write_atomically(self.folder / DESCRIPTION, text.encode())
        for path in stale - _files(self.folder, description):
            path.unlink(missing_ok=True)


def _read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION
    if not path.is_file():
        cause = f"it holds no {DESCRIPTION}" if folder.is_dir() else "there is no such folder"
        cause = "name its folder, not a file" if folder.is_file() else cause
        raise UserError(f"{folder} is not a checkpoint: {cause}.")
    try:
        values = json.loads(_read(path))
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}.") from None
    version = values.get("format") if isinstance(values, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise UserError(
            f"checkpoint {folder} has format {version}, and this release reads up to {FORMAT}. "
            "Update capable_ros."
        )
    return validate(Description, values, str(path))


def _read_verified(folder: Path, name: str, part: PartDescription, kind: Kind) -> bytes:
    path = _path(folder, name, part, kind)
    content = _read(path)
    if _sha256(content) != part.sha256[kind]:
        raise UserError(f"{path} is damaged: its hash is not the one in {DESCRIPTION}.")
    return content


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the limit of 1 GiB for a checkpoint's file.")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"cannot read the checkpoint's file {path}: {error.strerror}.") from None


def _path(folder: Path, name: str, part: PartDescription, kind: Kind) -> Path:
    return folder / f"{name}-{part.sha256[kind][:8]}.{kind}"


def _files(folder: Path, description: Description) -> set[Path]:
    parts = description.parts.items()
    return {_path(folder, name, part, kind) for name, part in parts for kind in part.sha256}


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
