"""Runs independent jobs: in this process, on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from capable_ros.robot.errors import UserError

J = TypeVar("J")
R = TypeVar("R")
Submit = Callable[..., Future[Any]]

MAX_WORKERS = 1024
_CLUSTER_QUEUE = 2 * MAX_WORKERS  # jobs handed to a scheduler at a time
_CONNECT_TIMEOUT = 10  # s


def available_cores() -> int:
    return len(os.sched_getaffinity(0))


def run_jobs(
    function: Callable[[J], R], jobs: Iterable[J], workers: int = 1, scheduler: str | None = None
) -> Generator[tuple[J, R], None, None]:
    """Starts jobs in order, and yields each with its result as it ends.

    `function` must be importable. A process runs one job at a time, so it may keep a cache. A job's
    exception is raised here, and closing the generator stops the workers.
    """
    if not 1 <= workers <= MAX_WORKERS:
        raise UserError(f"--workers must be from 1 to {MAX_WORKERS} (got {workers}).")
    if workers == 1 and not scheduler:
        yield from ((job, function(job)) for job in jobs)
        return
    waiting, running = iter(jobs), dict[Future[R], J]()
    queue = _CLUSTER_QUEUE if scheduler else 2 * workers
    with _cluster(scheduler) if scheduler else _processes(workers) as submit:
        while True:
            for job in islice(waiting, queue - len(running)):
                running[submit(function, job)] = job
            if not running:
                return
            ended, _ = wait(running, return_when=FIRST_COMPLETED)
            # Results go first, so that none is lost to another job's exception.
            for future in sorted(ended, key=lambda f: f.cancelled() or bool(f.exception())):
                yield running.pop(future), future.result()


@contextmanager
def _processes(workers: int) -> Iterator[Submit]:
    context = multiprocessing.get_context("spawn")  # MuJoCo's EGL and DDS do not survive a fork
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=_serve, initargs=(lifeline,))
    try:
        yield pool.submit
        pool.shutdown()
    except BrokenProcessPool:
        raise UserError(
            "a worker process died, perhaps for lack of memory. "
            "Run the command again to resume, with fewer --workers."
        ) from None
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)


def _serve(lifeline: Connection) -> None:
    """Ties a worker to its parent, which closes the lifeline even when it is killed."""

    def end_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Submit]:
    try:
        from distributed import Client, KilledWorker
    except ModuleNotFoundError:
        raise UserError("--scheduler needs Dask: install capable_ros[dask].") from None
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"no Dask scheduler at {address}: {error}") from None
    with client:
        try:
            yield partial(client.get_executor(pure=False).submit, _alone)
        except (KilledWorker, CancelledError):
            raise UserError(
                f"the cluster at {address} lost its scheduler, or its workers keep dying. "
                "Run the command again to resume."
            ) from None


def _alone(function: Callable[[J], R], job: J) -> R:
    from distributed import get_worker

    if get_worker().state.nthreads > 1:
        raise UserError("jobs cannot share a process: start each Dask worker with --nthreads 1.")
    return function(job)
