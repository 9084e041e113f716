"""Every topic and service of the graph, with its type. Names are relative to the namespace."""

from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, KeyValue
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from capable_msgs import msg, srv


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    kind: Any
    qos: QoSProfile


@dataclass(frozen=True)
class Service:
    name: str
    kind: Any


VOLATILE = QoSProfile(depth=10)
# A reader that is discovered late misses nothing. Old messages do no harm: they name their tick.
KEPT = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# For a reader that wants only the newest message, from a writer of either reliability.
SAMPLED = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# For one that must not slow the writer, and yet miss nothing.
OVERHEARD = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)

JOINT_STATES = Topic("joint_states", JointState, VOLATILE)
EPISODE = Topic("episode", msg.Episode, LATCHED)
DRIVER_STATUS = Topic("driver_status", msg.DriverStatus, VOLATILE)
SCENE_STATE = Topic("scene_state", msg.SceneState, KEPT)
IMAGE_REQUEST = Topic("image_request", msg.Tick, LATCHED)
SNAPSHOT = Topic("snapshot", msg.Snapshot, KEPT)
ACTION = Topic("action", msg.Action, KEPT)
ESTIMATE = Topic("estimate", msg.Estimate, KEPT)
CORRECTED_ACTION = Topic("corrected_action", msg.Action, KEPT)
JOINT_COMMAND = Topic("joint_command", msg.JointCommand, KEPT)
JOINT_REFERENCE = Topic("joint_reference", msg.JointCommand, KEPT)
PLANNED_FAULTS = Topic("planned_faults", msg.Faults, LATCHED)
FAULTS = Topic("faults", msg.Faults, LATCHED)
# The service's locks. The driver keeps a copy, for an injector that is started again.
LOCKS = Topic("locks", msg.Faults, LATCHED)
KEPT_LOCKS = Topic("kept_locks", msg.Faults, LATCHED)
# The task as key, and the instruction that replaces its own. The driver keeps a copy too.
INSTRUCTION = Topic("instruction", KeyValue, LATCHED)
KEPT_INSTRUCTION = Topic("kept_instruction", KeyValue, LATCHED)
HEARTBEAT = Topic("heartbeat", msg.Heartbeat, QoSProfile(depth=50))
HALT = Topic("halt", msg.Halt, KEPT)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, VOLATILE)

LOCK_JOINT = Service("lock_joint", srv.LockJoint)
SET_INSTRUCTION = Service("set_instruction", srv.SetInstruction)
START = Service("start", Trigger)
STOP = Service("stop", Trigger)
HOME = Service("home", Trigger)
RELEASE = Service("release", Trigger)
RECOVER = Service("recover", Trigger)
RESET = Service("reset", srv.ResetEpisode)
RESET_ESTIMATE = Service("reset_estimate", Trigger)
