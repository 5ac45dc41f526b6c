"""Turn a command line into jobs, run them, and hand their outcomes to the command.

A command is a module in `commands/` with a `Config` dataclass and `run(job)`. It may also have:

    check(jobs)               to refuse a sweep before any work
    finish(outcomes)          to report once on a whole sweep
    default_experiment(job)   to name an experiment that fills in for missing settings
    WRITES_FOLDER             true if `out` is a folder
"""

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from omegaconf import DictConfig

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM, about_to_write, format_suffix
from persenrich.cli.configure import Composer, Job, initialized, print_config
from persenrich.cli.help import config_name
from persenrich.cli.launch import Outcome, Run, run_jobs
from persenrich.cli.overrides import Override, combinations, parse_arguments
from persenrich.cli.paths import check_paths
from persenrich.experiment.names import file_name

Choices = dict[str, list[Override]]


def execute(
    name: str, arguments: Sequence[str], multirun: bool, config_dir: str | None, show_only: bool
) -> None:
    command = import_module(f"persenrich.cli.commands.{config_name(name)}")
    choices = parse_arguments(arguments)
    for key, values in choices.items():
        if len(values) > 1 and not multirun:
            typed = ",".join(override.value for override in values)
            raise InputError(f"{key}={typed}: add -m to sweep, or write a list as [a,b]")
    with initialized(config_dir):
        composer = Composer(name, command.Config, config_dir and str(Path(config_dir).absolute()))
        first, jobs = _plan(composer, choices)
        if default := _default_experiment(command, jobs):
            first, jobs = _plan(composer, {**choices, **default})
        if show_only:
            for job in jobs:
                print_config(job)
            return
        if not hasattr(command, "finish"):
            jobs = _with_distinct_outputs(jobs)
        if hasattr(command, "check"):
            command.check(jobs)
        writes_folder = getattr(command, "WRITES_FOLDER", False)
        check = partial(check_paths, writes_folder=writes_folder, read_once=len(jobs) == 1)
        outputs = [out for job in jobs if (out := getattr(job.config, "out", None))]
        with about_to_write(*outputs):
            _refuse_if_all_fail(check, jobs)
        if not gc.isenabled():  # `main` paused it for the imports, which need no more visits.
            gc.freeze()
            gc.enable()
        _conclude(command, run_jobs(partial(_checked, check, outputs, command.run), jobs, first))


def _plan(composer: Composer, choices: Choices) -> tuple[DictConfig, list[Job[Any]]]:
    """The first job's whole config, which names the launcher, and every job."""
    first = composer.compose(_overrides_of_jobs(composer, choices)[0])
    if params := first.hydra.sweeper.get("params"):  # An experiment's own sweep.
        choices = {**parse_arguments(f"{key}={params[key]}" for key in params), **choices}
    swept = {key for key, values in choices.items() if len(values) > 1}
    jobs = []
    for overrides in _overrides_of_jobs(composer, choices):
        varied = {override.key: override.value for override in overrides if override.key in swept}
        jobs.append(replace(composer.job(overrides), varied=varied))
    return first, jobs


def _overrides_of_jobs(composer: Composer, choices: Choices) -> list[tuple[Override, ...]]:
    """In `lm=baseline,external lm.path=F`, the path goes to the option that has such a key."""
    jobs = combinations(choices)
    swept_groups = [key for key in choices if composer.is_group(key) and len(choices[key]) > 1]
    for key in choices:
        if "." in key and key.partition(".")[0] in swept_groups:
            takes_key = [key in composer.keys(job) for job in jobs]
            if any(takes_key):
                jobs = [
                    tuple(override for override in job if takes or override.key != key)
                    for job, takes in zip(jobs, takes_key, strict=True)
                ]
    return list(dict.fromkeys(jobs))


def _default_experiment(command: ModuleType, jobs: list[Job[Any]]) -> Choices:
    choose = getattr(command, "default_experiment", None)
    name = choose and choose(jobs[0])
    return parse_arguments([f"experiment={name}"] if name else [])


def _with_distinct_outputs(jobs: list[Job[Any]]) -> list[Job[Any]]:
    """`-m order=2,3 out=lm.arpa` writes lm.order=2.arpa and lm.order=3.arpa."""
    outputs = [getattr(job.config, "out", STANDARD_STREAM) for job in jobs]
    distinct = []
    for job, out in zip(jobs, outputs, strict=True):
        if out != STANDARD_STREAM and outputs.count(out) > 1:
            path = Path(out)
            cut = path.name.lower().rfind(format_suffix(path))
            tag = file_name(",".join(f"{key}={value}" for key, value in job.varied.items()))
            renamed = path.with_name(f"{path.name[:cut]}.{tag}{path.name[cut:]}")
            job = replace(job, config=replace(job.config, out=str(renamed)))
        distinct.append(job)
    return distinct


def _refuse_if_all_fail(check: Callable[[object], None], jobs: list[Job[Any]]) -> None:
    """A fault in only some of a sweep's jobs is left for them to report."""
    for job in jobs[1:]:
        with suppress(InputError):
            return check(job.config)
    return check(jobs[0].config)


def _checked(check: Callable[[object], None], outputs: list[str], run: Run, job: Job[Any]) -> Any:
    with about_to_write(*outputs):
        check(job.config)
        return run(job)


def _conclude(command: ModuleType, outcomes: list[Outcome]) -> None:
    errors = [outcome.error for outcome in outcomes if outcome.error]
    if len(errors) == len(outcomes):
        raise InputError(errors[0])
    if hasattr(command, "finish"):
        command.finish(outcomes)
    if errors:
        raise InputError(f"{len(errors)} of {len(outcomes)} jobs failed; the first: {errors[0]}")
