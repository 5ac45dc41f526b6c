"""Results on their way from a sweep's jobs to its one report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from asr.runtime.digests import file_digest
from persenrich.cli.configure import Job
from persenrich.cli.launch import Outcome
from persenrich.cli.paths import input_files
from persenrich.experiment.names import without_shared_folders
from persenrich.experiment.results import SystemResult, merge
from persenrich.experiment.stages import fingerprint
from persenrich.experiment.versions import versions


def provenance(job: Job[Any]) -> dict[str, Any]:
    """Call this before the work, so that the hashes are of the files that it reads."""
    inputs = {str(path): file_digest(path) for path in input_files(job.config) if path.is_file()}
    return {
        "config": job.resolved,
        "options": job.choices,
        "inputs": inputs,
        "seed": job.config.seed,
        "versions": versions(),
    }


def pack(results: Iterable[SystemResult], origin: dict[str, Any]) -> list[dict[str, Any]]:
    return [replace(result, provenance=origin | result.provenance).to_json() for result in results]


def unpack(outcomes: Sequence[Outcome]) -> list[SystemResult]:
    """Every job's systems once, with a failed job as a system of its own."""
    results, shorter = [], _shorter_paths(outcomes)
    for outcome in outcomes:
        job = outcome.job
        if outcome.error:
            key, origin = fingerprint(job.resolved), {"config": job.resolved}
            failed = SystemResult(key, job.choices["lm"], job.config.order, error=outcome.error)
            found = [replace(failed, provenance=origin)]
        else:
            found = list(map(SystemResult.from_json, outcome.value))
        varied = {k: shorter.get((k, v), v) for k, v in job.varied.items() if v != "null"}
        results += [result.swept(varied) for result in found]
    return merge(results)


def _shorter_paths(outcomes: Sequence[Outcome]) -> dict[tuple[str, str], str]:
    """A table is no place for the folders that all the values of a swept setting lie in."""
    shorter: dict[tuple[str, str], str] = {}
    for key in {key for outcome in outcomes for key in outcome.job.varied}:
        values = [each.job.varied[key] for each in outcomes if key in each.job.varied]
        pairs = zip(values, without_shared_folders(values), strict=True)
        shorter |= {(key, value): short for value, short in pairs}
    return shorter
