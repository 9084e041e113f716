"""Between live topics and a bag's description of them: types, definitions and QoS."""

import importlib
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags import interfaces
from rosbags.interfaces import Qos, QosDurability, QosReliability
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from capable_ros.bags.joint_messages import NS
from capable_ros.bags.storage import Topic

_DEPTH, _BULKY_DEPTH = 4000, 30  # messages queued
_TYPE = re.compile(r"(\w+)/(?:msg/)?([A-Z]\w*)", re.ASCII)


def installed(type_name: str) -> Any:
    """The class of a message type, such as `sensor_msgs/msg/JointState`; None if there is none."""
    if not (match := _TYPE.fullmatch(type_name)):
        return None
    try:
        return getattr(importlib.import_module(f"{match[1]}.msg"), match[2], None)
    except ImportError:
        return None


def describe(name: str, kind: Any, offers: Iterable[QoSProfile]) -> Topic:
    type_name, qos = _name(kind).replace("/", "/msg/"), tuple(map(to_bag, offers))
    files = [(_name(each), _msg_file(each)) for each in _with_nested(kind)]
    texts = [(title, file.read_text(encoding="utf-8")) for title, file in files if file]
    if len(texts) < len(files):
        return Topic(name, type_name, "", qos)
    nested = [f"\n{'=' * 80}\nMSG: {title}\n{text}" for title, text in texts[1:]]
    definition = "".join([texts[0][1], *nested])
    store = get_typestore(Stores.EMPTY)
    try:
        store.register(get_types_from_msg(definition, type_name))
        return Topic(name, type_name, definition, qos, type_hash=store.hash_rihs01(type_name))
    except TypesysError:  # rosbags lacks a few field types, such as wstring; the hash is optional
        return Topic(name, type_name, definition, qos)


def to_bag(qos: QoSProfile) -> Qos:
    def time(duration: Any) -> interfaces.QosTime:
        return interfaces.QosTime(*divmod(duration.nanoseconds, NS))

    return Qos(
        interfaces.QosHistory(qos.history.value),
        qos.depth,
        QosReliability(qos.reliability.value),
        QosDurability(qos.durability.value),
        time(qos.deadline),
        time(qos.lifespan),
        interfaces.QosLiveliness(qos.liveliness.value),
        time(qos.liveliness_lease_duration),
        qos.avoid_ros_namespace_conventions,
    )


def shared_qos(kind: Any, offers: Sequence[Qos]) -> QoSProfile:
    """The most that all of `offers` give, for reading them or for publishing in their place."""
    lossy = any(offer.reliability == QosReliability.BEST_EFFORT for offer in offers)
    kept = offers and all(offer.durability == QosDurability.TRANSIENT_LOCAL for offer in offers)
    qos = QoSProfile(
        depth=1,
        reliability=ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if kept else DurabilityPolicy.VOLATILE,
    )
    return deep(kind, qos)


def deep(kind: Any, qos: QoSProfile) -> QoSProfile:
    """`qos` with a queue that outlasts a busy machine."""
    depth = _BULKY_DEPTH if re.search("Image|PointCloud", kind.__name__) else _DEPTH
    return QoSProfile(depth=depth, reliability=qos.reliability, durability=qos.durability)


def _name(kind: Any) -> str:
    return f"{kind.__module__.partition('.')[0]}/{kind.__name__}"


def _with_nested(kind: Any) -> list[Any]:
    fields = " ".join(kind.get_fields_and_field_types().values())
    inner = [each for m in _TYPE.finditer(fields) for each in _with_nested(installed(m[0]))]
    return list(dict.fromkeys([kind, *inner]))


def _msg_file(kind: Any) -> Path | None:
    """A package's .msg files lie under the prefix that its Python module is installed in."""
    module = Path(sys.modules[kind.__module__].__file__ or "")
    package = _name(kind).partition("/")[0]
    files = (top / "share" / package / "msg" / f"{kind.__name__}.msg" for top in module.parents)
    return next((file for file in files if file.is_file()), None)
