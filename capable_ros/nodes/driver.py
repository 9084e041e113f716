"""What every driver shares: episodes, its services, the safety layer and the last word."""

import math
import time
from typing import Any

from builtin_interfaces.msg import Time

from capable_msgs.msg import DriverStatus
from capable_ros.nodes import convert, diagnostics, topics
from capable_ros.nodes.driver_hooks import DriverHooks
from capable_ros.nodes.graph import STAGES
from capable_ros.nodes.guard import Guard
from capable_ros.nodes.homing import Homing
from capable_ros.nodes.roster import Roster
from capable_ros.robot import messages
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.errors import UserError
from capable_ros.robot.types import ArmState, JointCommand

STATUS_PERIOD = 0.1  # s, and at once on each reference and each change
GUARD_PERIOD = 0.01  # s between looks at the arm and the heartbeats
START_TIMEOUT = 3.0  # s: past this, motion would no longer be expected
_DRAIN = 1.0  # s after a pause, in which the requests that waited through it arrive
IDLE, STARTING, RUNNING = DriverStatus.IDLE, DriverStatus.STARTING, DriverStatus.RUNNING
STOPPED, FINISHED, HOMING = DriverStatus.STOPPED, DriverStatus.FINISHED, DriverStatus.HOMING


class DriverNode(DriverHooks):
    """A back end sets `arm` and `prefix`, calls `open`, and fills in the `DriverHooks`.

    The arm follows references only between a start and the end of that episode. Each start makes
    a new episode, for which every stage drops its targets, so nothing old is ever resumed.
    """

    state: ArmState  # the last one published

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.period = self.config.get(ActionSpace).period
        self.speed_scale = self.read_speed_scale(self.arguments, self.config)
        self.interval = self.period / self.speed_scale  # of a tick, by the wall clock
        self.lockstep = False
        self.faults = self.read_faults(self.arguments["fault"])
        self.roster = Roster(() if self.arguments.get("standalone") else STAGES)
        self.status = DriverStatus()  # a back end keeps `overridden` and `robot_time` true
        self._started_at = self._diagnosed_at = 0.0
        self._state_stamp = Time()
        # Only the first start waits for the recorder: its failure must never keep the arm still.
        self._awaits_recorder = bool(self.arguments["record"] and self.roster.stages)

    def open(self, source: str = "") -> None:
        """Joins the graph, once the arm is known. `source` names where its states come from."""
        self.guard = Guard(self, source)
        self._homing = Homing(self)
        self._awake_at, self._resumed_at = time.monotonic(), -math.inf
        self.advertise(topics.EPISODE, topics.PLANNED_FAULTS, topics.DRIVER_STATUS)
        self.advertise(topics.JOINT_STATES, topics.DIAGNOSTICS)
        self.listen(topics.JOINT_REFERENCE, self._on_reference)
        self.listen(topics.HEARTBEAT, self._on_heartbeat)
        self.listen(topics.HALT, self._on_halt)
        self.advertise(topics.KEPT_LOCKS)
        self.send(topics.KEPT_LOCKS)
        self.listen(topics.LOCKS, lambda locks: self.send(topics.KEPT_LOCKS, faults=locks.faults))
        self.advertise(topics.KEPT_INSTRUCTION)
        self.publish(topics.KEPT_INSTRUCTION, topics.KEPT_INSTRUCTION.kind())
        self.listen(topics.INSTRUCTION, lambda kept: self.publish(topics.KEPT_INSTRUCTION, kept))
        self.serve(topics.RELEASE, self._on_release)
        self.serve(topics.START, lambda _: self.start())
        self.serve(topics.STOP, self._on_stop)
        self.serve(topics.RESET, self._on_reset)
        self.serve(topics.HOME, lambda _: self._homing.start())
        self.create_timer(STATUS_PERIOD, self.watch)
        if not self.lockstep:
            self.create_timer(GUARD_PERIOD, self.check)
        self.announce(IDLE)

    @property
    def active(self) -> bool:
        return self.status.state in (STARTING, RUNNING, HOMING)

    def obstacle(self) -> str:
        """Why the episode cannot begin now; nothing if it can."""
        episode, now = self.status.episode, time.monotonic()
        awaited = ", ".join(
            self.roster.awaited(episode, now) + ["recorder"] * self._awaits_recorder
        )
        return (
            self.guard.conflict()
            or self.roster.problem(episode, now)
            or (awaited and f"waiting for {awaited}")
        )

    def held_up(self) -> str:
        """Why a request that arrives now may be old; else nothing. Each report looks."""
        before, self._awake_at = self._awake_at, time.monotonic()
        if self._awake_at - before > START_TIMEOUT and not self.lockstep:
            self._resumed_at = self._awake_at
        return "the driver was held up just now" * (self._awake_at - self._resumed_at < _DRAIN)

    def take_control(self) -> None:
        """Engages the arm, and lets go if that took so long that motion is no longer expected."""
        began = time.monotonic()
        self.engage()
        if time.monotonic() - began > START_TIMEOUT:
            self.hold()
            raise UserError(f"taking control of the arm took over {START_TIMEOUT:g} s. Try again.")

    def require_ready(self) -> None:
        if self.status.state == HOMING:
            raise UserError("the arm is on its way home.")
        if self.active:
            raise UserError(f"episode {self.status.episode} is running already.")
        if obstacle := self.held_up() or self.obstacle():
            raise UserError(f"not ready: {obstacle.rstrip('.')}.")

    def start(self) -> str:
        self.require_ready()
        self.prepare_start()
        if where := self.guard.limits.outside(self.state.q):
            raise UserError(f"the arm is outside the workspace box: {where}. Try `capable home`.")
        self.take_control()
        self._started_at = time.monotonic()
        self.announce(STARTING)
        self._run_when_ready()
        return f"episode {self.status.episode} starts"

    def stop(self, notice: str, state: int = STOPPED, error: bool = False) -> None:
        """Ends the episode or the way home, if one is under way, and holds the arm."""
        if self.active:
            self.end(notice, state, error)

    def end(self, notice: str, state: int, error: bool) -> None:
        status = self.status
        where = f"episode {status.episode} ended at tick {status.tick}: "
        text = where * (status.state in (STARTING, RUNNING)) + notice
        status.state, status.notice, status.error = state, notice, error
        self.hold()
        self.report()
        if error:
            self.get_logger().error(text)
        else:
            self.get_logger().info(text)

    def close(self) -> None:
        self.stop("the driver is shutting down")

    def publish_state(self, state: ArmState) -> None:
        header = self.header()
        self.state, self._state_stamp = state, header.stamp
        self.guard.claim(header)
        fields = convert.joint_state_fields(state, self.prefix, self.speed_scale)
        self.send(topics.JOINT_STATES, header, **fields)

    def check(self) -> None:
        """Stops the arm if it must."""
        if not self.lockstep:
            self.sense()
        if self.status.state in (RUNNING, HOMING):
            # The way home may begin outside the box.
            q = self.state.q if self.status.state == RUNNING else None
            if danger := self.guard.danger(q):
                self.stop(danger, error=True)

    def move(self, command: JointCommand) -> None:
        """The only way to the arm."""
        status, dry_run = self.status, self.arguments["dry_run"]
        command, notice = self.guard.limit(command, moves=not dry_run)
        if notice and not status.notice:
            self.get_logger().warning(notice, throttle_duration_sec=2.0)
        status.notice, status.overridden = notice, bool(notice or dry_run)
        if not dry_run:
            self.follow(command)

    def report(self) -> None:
        status, held_up = self.status, self.held_up()
        obstacle = "" if self.active else held_up or self.obstacle()
        was_ready, status.ready = status.ready, not (self.active or obstacle)
        if status.state == IDLE:
            status.notice = obstacle
            if status.ready and not was_ready:
                self.get_logger().info("ready: `capable start`, or the start service, begins")
        status.header = self.header()
        self._writers[topics.DRIVER_STATUS].publish(status)

    def watch(self) -> None:
        """Runs every STATUS_PERIOD."""
        self._run_when_ready()
        self.report()
        if (now := time.monotonic()) - self._diagnosed_at >= 1.0:
            self._diagnosed_at = now
            status = diagnostics.driver_status(self.get_namespace(), self.status)
            self.send(topics.DIAGNOSTICS, status=[status])

    def announce(self, state: int, notice: str = "") -> None:
        number, robot_time = self.status.episode + 1, self.status.robot_time
        self.status = DriverStatus(episode=number, state=state, robot_time=robot_time)
        self.status.notice = notice
        self.send_faults(topics.PLANNED_FAULTS, self.planned_faults(), self.prefix, episode=number)
        self.send(
            topics.EPISODE,
            episode=number,
            length=self.get_parameter("length").value or self.default_length(),
            lockstep=self.lockstep,
            period=float(self.period),
            speed_scale=float(self.speed_scale),
            **convert.arm_fields(self.arm, self.prefix),
            **self.episode_fields(),
        )
        self.report()

    def _run_when_ready(self) -> None:
        if self.status.state != STARTING:
            return
        now = time.monotonic()
        overdue = not self.lockstep and now - self._started_at > START_TIMEOUT
        if overdue or self.roster.problem(self.status.episode, now):
            self.stop(f"did not start: {self.obstacle() or 'it took too long'}", error=True)
        elif not self.obstacle():
            self.on_running()
            self.status.state = RUNNING
            self.guard.begin(self.state.q)
            self.status.state_stamp = self._state_stamp
            self.report()

    def _on_reference(self, message: Any) -> None:
        self.check()
        status = self.status
        if (RUNNING, message.episode) != (status.state, status.episode):
            return
        try:
            if message.tick != status.tick:
                raise UserError(
                    f"tick {message.tick} came in place of {status.tick}, "
                    "as if two publishers were in conflict"
                )
            command = messages.read_command(message, self.prefix)
            status.tick += 1
            self.move(command)
        except UserError as error:
            self.stop(f"{self.guard.reference_topic}: {error}", error=True)
        if self.active:
            status.state_stamp = self.next_sample(message.header.stamp)
            self.report()

    def _on_heartbeat(self, heartbeat: Any) -> None:
        self._awaits_recorder &= heartbeat.stage != "recorder"
        if self.roster.hear(heartbeat, time.monotonic()):
            self.stop(f"the {heartbeat.stage} node was restarted, or runs twice", error=True)
        self._run_when_ready()

    def _on_halt(self, halt: Any) -> None:
        if halt.episode == self.status.episode:
            notice = f"{halt.stage}: {halt.reason}" if halt.error else halt.reason
            self.stop(notice, STOPPED if halt.error else FINISHED, halt.error)

    def _on_stop(self, _: Any) -> str:
        self.stop("stopped on request")
        return "the arm holds"

    def _on_release(self, _: Any) -> str:
        if self.active or self.arguments["dry_run"]:
            raise UserError("stop first." if self.active else "a dry run commands nothing.")
        if held_up := self.held_up():
            raise UserError(f"not ready: {held_up}.")
        self.release()
        return "the hand opens"

    def _on_reset(self, request: Any) -> str:
        faults = self.read_faults(request.fault) if request.fault else self.faults
        homing = self.status.state == HOMING
        self.stop("stopped for a reset")
        before, self.faults = self.faults, faults
        self.held_up()
        try:
            self.prepare_reset(request)
        except UserError:
            self.faults = before
            raise
        self._awake_at = time.monotonic()  # loading a scene is no pause, and a start may follow
        if homing:  # IDLE after HOMING means that the arm has arrived
            self.announce(STOPPED, self.status.notice)
        else:
            self.announce(IDLE)
        return "the next episode is set up"
