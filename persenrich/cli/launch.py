"""Running a sweep's jobs here or through a Hydra launcher, so that one failure stops no other."""

import logging
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf

from asr.errors import InputError
from asr.io.files import read_json
from asr.io.outputs import write_json
from persenrich.cli.configure import Job
from persenrich.cli.console import set_up_console

_log = logging.getLogger(__name__)

Run = Callable[[Job[Any]], Any]


@dataclass(frozen=True)
class Outcome:
    job: Job[Any]
    value: Any = None  # what the command's `run` returned: a JSON value
    error: str | None = None


def run_jobs(run: Run, jobs: list[Job[Any]], config: DictConfig) -> list[Outcome]:
    if config.hydra.runtime.choices["hydra/launcher"] != "basic":
        return _launch(run, jobs, config)
    if len(jobs) == 1:
        return [Outcome(jobs[0], run(jobs[0]))]
    return [_attempt(run, jobs, number) for number in range(len(jobs))]


def _attempt(run: Run, jobs: list[Job[Any]], number: int) -> Outcome:
    job = jobs[number]
    name = f"job {number + 1}/{len(jobs)}"
    _log.info("%s: %s", name, " ".join(f"{key}={value}" for key, value in job.varied.items()))
    try:
        return Outcome(job, run(job))
    except InputError as error:
        _log.error("%s failed: %s", name, error)
        return Outcome(job, error=str(error))
    except BrokenPipeError:
        raise
    except Exception as error:
        _log.exception("%s failed", name)
        return Outcome(job, error=f"{type(error).__name__}: {error}")


def _launch(run: Run, jobs: list[Job[Any]], config: DictConfig) -> list[Outcome]:
    """Outcomes come back as files, because a launcher returns none once a job has been killed."""
    from multiprocessing.pool import ThreadPool

    from hydra.core.global_hydra import GlobalHydra
    from hydra.core.hydra_config import HydraConfig
    from hydra.core.plugins import Plugins
    from hydra.experimental.callback import Callback
    from hydra.types import HydraContext

    HydraConfig.instance().set_config(config)
    logs = Path(OmegaConf.select(config, "hydra.sweep.dir")).absolute()
    logs.mkdir(parents=True, exist_ok=True)
    _log.info("launching %d jobs, with their logs in %s", len(jobs), logs)
    with tempfile.TemporaryDirectory(dir=logs) as folder:
        task = partial(_launched_job, run, jobs, Path(folder), _log.getEffectiveLevel())
        context = HydraContext(GlobalHydra.instance().config_loader(), cast(Any, Callback()))
        launcher = Plugins.instance().instantiate_launcher(context, task, config)

        def launch(numbers: range) -> list[Outcome]:
            lost = f"the job was killed, or never started; see {logs}"
            try:
                launcher.launch([[f"+job_number={n}"] for n in numbers], numbers.start)
            except Exception as error:
                lost += f" ({str(error).strip().splitlines()[0]})"
            files = [(jobs[number], Path(folder, f"{number}.json")) for number in numbers]
            return [
                Outcome(job, *read_json(file)) if file.exists() else Outcome(job, error=lost)
                for job, file in files
            ]

        if "submitit_folder" not in config.hydra.launcher:
            return launch(range(len(jobs)))
        # This launcher stops waiting for all its jobs when one dies, so each is launched alone.
        at_once = config.hydra.launcher.get("array_parallelism") or len(jobs)
        with ThreadPool(min(at_once, len(jobs))) as pool:
            return pool.map(lambda n: launch(range(n, n + 1))[0], range(len(jobs)), chunksize=1)


def _launched_job(
    run: Run, jobs: list[Job[Any]], folder: Path, level: int, config: DictConfig
) -> None:
    set_up_console(level)
    outcome = _attempt(run, jobs, config.job_number)
    write_json(folder / f"{config.job_number}.json", [outcome.value, outcome.error])
