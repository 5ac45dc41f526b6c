"""Results on their way from a sweep's jobs to its one report."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from asr.runtime.digests import file_digest
from persenrich.cli.configure import Job
from persenrich.cli.launch import Outcome
from persenrich.cli.paths import input_files
from persenrich.experiment.results import BASELINE, GREEDY, SystemResult, merge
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


def unpack(outcomes: Iterable[Outcome]) -> list[SystemResult]:
    """Every job's systems once, with a failed job as a system of its own."""
    results = []
    for outcome in outcomes:
        job = outcome.job
        if outcome.error:
            key, origin = fingerprint(job.resolved), {"config": job.resolved}
            failed = SystemResult(key, job.choices["lm"], job.config.order, error=outcome.error)
            found = [replace(failed, provenance=origin)]
        else:
            found = list(map(SystemResult.from_json, outcome.value))
        results += [replace(result, varied=_shown(job.varied, result.lm)) for result in found]
    return merge(results)


def _shown(varied: dict[str, str], lm: str) -> dict[str, str]:
    """A name has the LM and the order already, and a recipe's settings are not the baseline's."""
    hidden = ("lm.", "ablate", "seed", "parser") if lm in (BASELINE, GREEDY) else ()
    return {
        k: v
        for k, v in varied.items()
        if k not in ("lm", "order") and v != "null" and not k.startswith(hidden)
    }
