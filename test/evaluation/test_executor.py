import math
import os
import time
from contextlib import closing

import pytest

from capable_ros.evaluation.executor import run_jobs
from capable_ros.robot.errors import UserError


@pytest.mark.parametrize("workers", [1, 2])
def test_each_job_comes_back_with_its_result_before_an_error_does(workers):
    found = {}
    with pytest.raises(ValueError):
        for job, root in run_jobs(math.isqrt, [*range(30), -1], workers):
            found[job] = root
    assert len(found) >= 26 and all(root == math.isqrt(job) for job, root in found.items())


def test_closing_ends_the_jobs_that_still_run():
    with closing(run_jobs(time.sleep, [0, 3600, 3600], workers=2)) as results:
        assert next(results) == (0, None)


def test_a_dead_worker_is_an_error_and_not_a_hang():
    with pytest.raises(UserError, match="worker process died"):
        list(run_jobs(os._exit, [1], workers=2))


def test_a_dask_worker_with_several_threads_is_refused():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster,
        pytest.raises(UserError, match="--nthreads 1"),
    ):
        list(run_jobs(abs, [1], scheduler=cluster.scheduler_address))
