import os
import signal
import time
from pathlib import Path

import pytest

from persenrich.cli.commands import normalize
from persenrich.cli.configure import Composer, Job
from persenrich.cli.launch import run_jobs

pytestmark = pytest.mark.slow


def test_a_killed_submitit_job_leaves_the_others_to_finish(cli):
    def run(job):
        if job.config == "dies":
            Path("dead").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        deadline = time.monotonic() + 120
        while not Path("dead").exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        time.sleep(job.config)
        return job.config

    # submitit looks for a dead job's result for 15 seconds, and the last job outlives that.
    jobs = [Job(config, {}, {}) for config in ("dies", 0, 20)]
    config = Composer("normalize", normalize.Config).options({"hydra/launcher": "submitit_local"})
    killed, *others = run_jobs(run, jobs, config)
    assert "killed" in killed.error
    assert [(each.value, each.error) for each in others] == [(0, None), (20, None)]
