"""What goes to /diagnostics."""

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from capable_msgs.msg import DriverStatus
from capable_ros.control.health import STUCK_BELOW, HealthMonitor
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.types import Array

OK, WARN = DiagnosticStatus.OK, DiagnosticStatus.WARN
ERROR, STALE = DiagnosticStatus.ERROR, DiagnosticStatus.STALE
_STATES = ("IDLE", "STARTING", "RUNNING", "STOPPED", "FINISHED", "HOMING", "REFLEX")
_SETTLE_TICKS = 16  # one probe each way: until then a lock can look like a limit, or a weak drive


def status(
    namespace: str, name: str, level: bytes, message: str, **values: object
) -> DiagnosticStatus:
    """All graphs share /diagnostics, so a status carries its graph's namespace."""
    return DiagnosticStatus(
        name=f"capable{namespace.rstrip('/')}: {name}",
        hardware_id=namespace,
        level=level,
        message=message,
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )


def driver_status(namespace: str, driver: DriverStatus) -> DiagnosticStatus:
    state = next(name for name in _STATES if getattr(DriverStatus, name) == driver.state).lower()
    level = ERROR if driver.error else WARN if driver.overridden else OK
    message = f"{state}: {driver.notice}" if driver.notice else state
    return status(namespace, "driver", level, message, episode=driver.episode, tick=driver.tick)


class HealthReport:
    """Each joint's health, and the controller's notice."""

    def __init__(self, namespace: str) -> None:
        self._namespace, self._prefix, self._notice = namespace, "", ""
        self._monitor = HealthMonitor()
        self._estimated = False
        self._capability: Array | None = None
        self._kinds = [("healthy", 0)] * DOF  # each joint's, and for how many ticks
        self._logged = ["healthy"] * DOF

    def begin(self, prefix: str, estimated: bool) -> None:
        """`estimated` is False for a method that takes every joint to be healthy."""
        self._prefix, self._estimated, self._notice = prefix, estimated, ""
        if not estimated:
            self._capability = None

    def step(self, capability: Array, notice: str, restarted: bool) -> list[str]:
        """What has changed with this tick, in an operator's words."""
        changes = [notice or "moving again"] if notice != self._notice else []
        self._notice = notice
        if not self._estimated:
            return changes
        monitor, self._capability = self._monitor, capability
        if restarted:
            monitor.reset()
            self._logged = ["healthy"] * DOF
        monitor.step(0.0, capability)
        monitor.impairments.clear()  # only the present is reported, and a graph runs for days
        return changes + [text for joint in range(DOF) if (text := self._change(joint, capability))]

    def _change(self, joint: int, capability: Array) -> str:
        """An impairment is logged at once, and its kind whenever that has settled."""
        kind, (before, ticks) = self._monitor.kind(joint, capability), self._kinds[joint]
        ticks = ticks + 1 if kind == before else 1
        self._kinds[joint] = kind, ticks
        if kind == self._logged[joint]:
            return ""
        if self._logged[joint] == "healthy":
            self._logged[joint] = "impaired"
            return f"{JOINTS[joint]} does not follow its commands"
        if kind != "healthy" and ticks < _SETTLE_TICKS:
            return ""
        self._logged[joint] = kind
        return self._monitor.describe(joint, capability)

    def statuses(self) -> list[DiagnosticStatus]:
        level, notice = (WARN, self._notice) if self._notice else (OK, "no notice")
        controller = status(self._namespace, "controller", level, notice)
        return [*map(self._joint, range(DOF)), controller]

    def _joint(self, joint: int) -> DiagnosticStatus:
        name = self._prefix + JOINTS[joint]
        if self._capability is None:
            why = "no estimate yet" if self._estimated else "this method estimates no capability"
            return status(self._namespace, name, STALE, why)
        down, up = self._capability[joint]
        impaired = ERROR if max(down, up) < STUCK_BELOW else WARN
        return status(
            self._namespace,
            name,
            impaired if self._monitor.impaired(joint) else OK,
            self._monitor.describe(joint, self._capability),
            capability_negative=f"{down:.2f}",
            capability_positive=f"{up:.2f}",
        )
