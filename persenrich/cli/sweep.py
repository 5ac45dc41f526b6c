"""Turn a command line into jobs, run them, and hand their outcomes to the command."""

import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM, about_to_write, format_suffix
from persenrich.cli.configure import Composer, Job
from persenrich.cli.help import config_name
from persenrich.cli.launch import Outcome, Run, run_jobs
from persenrich.cli.overrides import Sweep, combinations, parse_arguments
from persenrich.cli.paths import check_paths
from persenrich.experiment.names import file_name


class Command(NamedTuple):
    """What a module in `commands/` defines."""

    Config: type
    run: Run
    check: Callable[[list[Job[Any]]], None] | None = None  # refuses a sweep before any work
    finish: Callable[[list[Outcome]], None] | None = None  # reports once on a whole sweep
    default_experiment: Callable[[Job[Any]], str | None] | None = None  # for missing settings
    WRITES_FOLDER: bool = False  # true if `out` is a folder
    USES_READY_LM: bool = False  # true if that is the default where there is no corpus


def execute(
    name: str, arguments: Sequence[str], multirun: bool, config_dir: str | None, show_only: bool
) -> None:
    defined = vars(import_module(f"persenrich.cli.commands.{config_name(name)}"))
    command = Command(**{key: defined[key] for key in Command._fields if key in defined})
    sweep = parse_arguments(arguments)
    for key, values in sweep.items():
        if len(values) > 1 and not multirun:
            raise InputError(f"{key}={','.join(values)}: add -m to sweep, or write a list as [a,b]")
    composer = Composer(name, command.Config, config_dir)
    if command.USES_READY_LM and sweep.get("corpus", ["null"]) == ["null"]:
        sweep = {"lm": ["ready"]} | sweep
    jobs = _plan(composer, sweep)
    if command.default_experiment and (experiment := command.default_experiment(jobs[0])):
        jobs = _plan(composer, sweep | {"experiment": [experiment]})
    if show_only:
        for job in jobs:
            yaml.safe_dump(job.resolved, sys.stdout, allow_unicode=True, sort_keys=False)
        return
    if not command.finish:
        jobs = _with_distinct_outputs(jobs)
    if command.check:
        command.check(jobs)
    check = partial(check_paths, writes_folder=command.WRITES_FOLDER, read_once=len(jobs) == 1)
    outputs = [out for job in jobs if (out := getattr(job.config, "out", None))]
    with about_to_write(*outputs):
        _refuse_if_all_fail(check, jobs)
    if not gc.isenabled():  # `main` paused it for the imports, which need no more visits.
        gc.freeze()
        gc.enable()
    run = partial(_checked, check, outputs, command.run)
    _conclude(command, run_jobs(run, jobs, composer.for_launcher(combinations(sweep)[0])))


def _plan(composer: Composer, sweep: Sweep) -> list[Job[Any]]:
    saved = composer.options(combinations(sweep)[0]).hydra.sweeper.get("params") or {}
    sweep = parse_arguments(f"{key}={saved[key]}" for key in saved) | sweep
    keys_of_jobs = [(overrides, composer.keys(overrides)) for overrides in combinations(sweep)]
    all_keys = set().union(*(keys for _, keys in keys_of_jobs))
    jobs = {}
    for overrides, keys in keys_of_jobs:
        # In `lm=baseline,external lm.path=F`, the path goes to the option that has such a key.
        own = {key: text for key, text in overrides.items() if key in keys or key not in all_keys}
        varied = {key: text for key, text in own.items() if len(sweep[key]) > 1}
        jobs[tuple(varied.items())] = composer.job(own, varied)
    return list(jobs.values())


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


def _conclude(command: Command, outcomes: list[Outcome]) -> None:
    errors = [outcome.error for outcome in outcomes if outcome.error]
    if len(errors) == len(outcomes):
        raise InputError(errors[0])
    if command.finish:
        command.finish(outcomes)
    if errors:
        raise InputError(f"{len(errors)} of {len(outcomes)} jobs failed; the first: {errors[0]}")
