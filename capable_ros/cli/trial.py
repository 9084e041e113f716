"""`capable trial`: the paper's hardware protocol, with an operator as the judge."""

from __future__ import annotations

import select
import signal
import sys
import termios
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote
from capable_ros.control.methods import METHODS
from capable_ros.evaluation import trials
from capable_ros.evaluation.episode_log import EpisodeLog
from capable_ros.evaluation.folder import difference, output_folder
from capable_ros.evaluation.trials import ABORT, FAILURE, SUCCESS, Trial
from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.faults import HEALTHY, parse_faults
from capable_ros.robot.joints import JOINTS

if TYPE_CHECKING:
    from capable_ros.nodes.client import GraphClient

_VERDICTS = {"s": SUCCESS, "f": FAILURE, "a": ABORT}
_HOME = "Free the Hand: o opens it. Enter unlocks, and MOVES THE ARM home; q quits"
_MOST_ROUNDS, _MOST_TICKS = 10_000, 1_000_000


@dataclass(frozen=True, kw_only=True)
class Trials(Remote):
    """Runs trials in the running graph: unlock, home, lock, start, verdict. Run again to resume."""

    task: str
    """Its name in episodes.csv."""
    fault: tuple[str, ...]
    """Such as softlock:joint3, or healthy."""
    out: Path
    """A new or empty folder, or that of earlier trials."""
    method: tuple[str, ...] = ("none", "capable")
    """They take turns."""
    episodes: int = 10
    """Trials for each method and fault."""
    length: int = 600
    """Ticks in an episode, at most."""


def main(arguments: Sequence[str]) -> int:
    options = parse(Trials, "trial", arguments)
    methods, faults = _checked(options)
    with options.connect() as client:
        from capable_ros.nodes.identity import GraphIdentity

        graph = GraphIdentity(client, options.task)
        identity = graph.read() | {f"length of {options.task}": options.length}
        # Until the folder is ours the graph is only read: another run may be using it.
        with output_folder(options.out, "trials", identity) as folder:
            _prepare(client, methods, faults)
            log = EpisodeLog(folder, trials.COLUMNS)
            try:
                while left := trials.remaining(
                    options.task, methods, faults, options.episodes, log.rows
                ):
                    print(f"\n{left[0].method}, {left[0].fault}; trials left: {len(left)}")
                    _set_up(client, left[0], options.length)
                    _require_same(identity, graph.read())
                    if _confirm(client, lambda: _require_same(identity, graph.announced())):
                        _run(client, left[0], options.task, log)
            except EOFError:
                print("\nThe same command goes on from here.")
    print(f"{len(log.rows)} trials are in {log.path}; `capable report` summarises its folder.")
    return 0


def _checked(options: Trials) -> tuple[list[str], list[str]]:
    if not (options.method and options.fault and options.task.strip()):
        raise UserError("--task, --method and --fault each need a value.")
    if not (1 <= options.episodes <= _MOST_ROUNDS and 1 <= options.length <= _MOST_TICKS):
        raise UserError(f"--episodes is from 1 to {_MOST_ROUNDS}, --length to {_MOST_TICKS}.")
    for method in options.method:
        if method not in METHODS:
            raise unknown("method", method, METHODS)
    for fault in options.fault:
        parse_faults(fault)
    return list(dict.fromkeys(options.method)), list(dict.fromkeys(options.fault))


def _prepare(client: GraphClient, methods: Sequence[str], faults: Sequence[str]) -> None:
    """Has the graph refuse now what it cannot run."""
    for method in methods:
        client.set_method(method)
    for fault in faults:
        client.reset(fault=fault)


def _require_same(identity: Mapping[str, object], now: Mapping[str, object]) -> None:
    if change := difference(identity, now):
        raise UserError(f"the graph has changed: {change}.\nUndo that, or choose a new --out.")


def _set_up(client: GraphClient, trial: Trial, length: int) -> None:
    """A refusal is shown and tried again, since the operator can usually put it right."""
    while True:
        try:
            client.refresh()
            if client.status.state == client.status.REFLEX:
                _ask("Free the arm. Enter clears the reflex; q quits", {"": ""})
                print(client.recover())
            client.reset(fault=HEALTHY)
            # Never after the question: the arm would move as someone released the user stop.
            client.wait_until_ready()
            while _ask(_HOME, {"": "", "o": "open"}):
                print(client.release())
            for joint in JOINTS:
                client.lock(joint, False)
            client.refresh()
            client.home()
            client.set_method(trial.method)
            client.set_argument("length", length)  # each time: the graph may have been relaunched
            client.reset(fault=trial.fault)  # which also forgets the estimate
            client.wait_until_ready()
            return
        except UserError as error:
            print(f"error: {error}", file=sys.stderr)
            _ask("Enter tries again; q quits", {"": ""})


def _confirm(client: GraphClient, check: Callable[[], None]) -> bool:
    """Waits for the operator. Returns whether the arm can start at once."""
    prepared = client.status.episode
    _ask("Set up the scene. Enter STARTS THE ARM, and Enter again stops it; q quits", {"": ""})
    client.refresh()
    if client.status.episode != prepared:  # its method and fault may no longer be this trial's
        raise UserError("the graph was reset or restarted meanwhile. Run the same command again.")
    check()
    if not client.status.ready:
        print(f"error: not ready: {client.status.notice}", file=sys.stderr)
    return bool(client.status.ready)


def _run(client: GraphClient, trial: Trial, task: str, log: EpisodeLog) -> None:
    verdict = ABORT
    try:
        _episode(client)
        print(f"{client.status.notice}, after {client.status.tick} ticks")
        verdict = _ask("s: success, f: failure, a: abort, which repeats the trial", _VERDICTS)
    finally:
        log.append(
            trial._asdict()
            | {
                "task": task,
                "success": int(verdict == SUCCESS),
                "steps": client.status.tick,
                "verdict": verdict,
                "ended": client.status.notice,
                "time": datetime.now().astimezone().isoformat(timespec="seconds"),
            }
        )


def _episode(client: GraphClient) -> None:
    """Until it ends, or until Enter, Ctrl-C, Ctrl-Z or the loss of the terminal."""
    from capable_ros.nodes.client import INTERRUPTS

    signals: list[int] = []
    keys = {signal.SIGINT, signal.SIGTSTP}
    handlers = {n: signal.signal(n, lambda number, _: signals.append(number)) for n in INTERRUPTS}

    def over() -> object:
        typed = sys.stdin.isatty() and select.select([sys.stdin], [], [], 0)[0]
        return signals or typed or client.status.state != client.status.RUNNING

    try:
        client.start(wait=False)
        while not over():
            tick = client.status.tick
            client.wait(lambda: over() or client.status.tick != tick, "a tick")  # noqa: B023
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        client.stop()
    client.wait(lambda: client.status.state != client.status.RUNNING, "the arm to stop")
    if set(signals) - keys:
        raise KeyboardInterrupt


def _ask(question: str, answers: Mapping[str, str]) -> str:
    while True:
        if sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a stray Enter must not move the arm
        answer = input(f"{question}: ").strip().lower()
        if answer == "q":
            raise EOFError
        if answer in answers:
            return answers[answer]
