"""What goes to /diagnostics."""

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from capable_msgs.msg import DriverStatus
from capable_ros.control.health import STUCK_BELOW, HealthMonitor
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.types import Array

OK, WARN = DiagnosticStatus.OK, DiagnosticStatus.WARN
ERROR, STALE = DiagnosticStatus.ERROR, DiagnosticStatus.STALE
_STATES = ("IDLE", "STARTING", "RUNNING", "STOPPED", "FINISHED", "HOMING", "REFLEX")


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
        before = [monitor.impaired(joint) for joint in range(DOF)]
        monitor.step(0.0, capability)
        monitor.impairments.clear()  # only the present is reported, and a graph runs for days
        changed = [joint for joint in range(DOF) if monitor.impaired(joint) != before[joint]]
        return changes + [monitor.describe(joint, capability) for joint in changed]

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
