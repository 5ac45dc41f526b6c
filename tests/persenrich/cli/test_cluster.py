import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

pytestmark = pytest.mark.slow

HOST = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path_factory):
    """A real scheduler, and two worker processes that run in a folder of their own."""
    folder = tmp_path_factory.mktemp("workers")
    options = {"protocol": "tcp://", "processes": False, "dashboard_address": f"{HOST}:0"}
    with LocalCluster(n_workers=0, host=HOST, **options) as scheduler:
        address = scheduler.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", HOST]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", f"--dashboard-address={HOST}:0"]
        workers = [subprocess.Popen(command, cwd=folder) for _ in range(2)]
        try:
            with Client(address) as client:
                client.wait_for_workers(2, timeout=120)
            yield address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def kill_in_mid_shard(worker, run):
    """Returns whether the worker was killed while it held the lock of a shard."""
    while not run.done():
        for descriptor in Path(f"/proc/{worker.pid}/fd").iterdir():
            with suppress(FileNotFoundError):  # It may have been closed since it was listed.
                path = descriptor.readlink()
                if path.suffix == ".lock" and "cache" in path.parts:
                    worker.kill()
                    return True
        time.sleep(0.002)
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker's locks in /proc")
def test_results_on_dask_equal_local_ones_though_a_worker_dies(cli, speech, small_shards, cluster):
    address, workers = cluster
    command = (
        f"run corpus=formal.txt text=spoken.txt speech=test.jsonl speech_dev=dev.jsonl {speech()}"
    )
    cli(command, "parallel.workers=1 cache=local out=single")
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(cli, command, f"parallel=dask parallel.address={address} out=dask")
        assert kill_in_mid_shard(workers[0], run)
        run.result()
    assert cli.rows("dask") == cli.rows("single")


def test_a_scheduler_that_is_not_there_gets_one_line(cli):
    with socket.socket() as reserved:
        reserved.bind((HOST, 0))
        dask = f"parallel=dask parallel.address={HOST}:{reserved.getsockname()[1]}"
        error = cli.refusal("normalize input=formal.txt parallel.timeout=0.3", dask)
    assert "no Dask scheduler" in error
