"""A run's folder: all of its files appear together, and an earlier run's are kept."""

import fcntl
import json
import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import yaml

from asr.errors import InputError
from asr.io.files import PathLike, read_json
from asr.io.outputs import cannot_write, scratch_folder
from persenrich.experiment.names import file_name
from persenrich.experiment.report.pairs import all_pairs
from persenrich.experiment.report.rows import Row, seed_rows, tabulate
from persenrich.experiment.report.tables import (
    kinds_csv,
    report_tables,
    results_csv,
    utterances_csv,
)
from persenrich.experiment.results import FORMAT_VERSION, RESULTS_FILE, Measurement, SystemResult

_log = logging.getLogger(__name__)
_SCRATCH = ".report.partial"


def write_report(
    systems: Sequence[SystemResult], out: PathLike, embed_audio: bool = False
) -> list[Row]:
    """Write the results, tables, figures and page to the folder `out`, and return the rows."""
    rows = tabulate(systems)
    files = {
        name: content.encode(errors="replace") if isinstance(content, str) else content
        for name, content in _report_files(systems, rows, Path(out), embed_audio).items()
    }
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
        folder = os.open(out, os.O_RDONLY)
        try:
            with suppress(OSError):  # NFS locks no folders, and only concurrent runs need it.
                fcntl.flock(folder, fcntl.LOCK_EX)
            _publish(files, Path(out))
        finally:
            os.close(folder)
    except OSError as error:
        raise cannot_write(out, error) from None
    return rows


def _report_files(
    systems: Sequence[SystemResult], rows: Sequence[Row], out: Path, embed_audio: bool
) -> dict[str, str | bytes]:
    """In the order in which they appear, so that results.csv means that all is there."""
    from persenrich.experiment.report import documents, figures, page, recordings

    sources = recordings.embedded(systems) if embed_audio else recordings.linked(systems, out)
    pairs, prose = all_pairs(systems), documents.Prose.of(systems)
    tables, charts = report_tables(systems, rows, pairs), figures.draw_charts(systems, rows)
    files = documents.paper_files(tables, charts, prose)
    for name, more in (("pairs.csv", pairs), ("seeds.csv", seed_rows(systems))):
        if more:
            files[name] = results_csv(more)
    for system in systems:
        for measured in system.measurements:
            if measured.score:
                name = f"hypotheses/{file_name(measured.test_set)}/{_stem(system)}.jsonl"
                files[name] = _hypotheses(measured)
    if any(name.startswith("hypotheses/") for name in files):
        files["utterances.csv"] = utterances_csv(systems)
    if kinds := kinds_csv(systems):
        files["kinds.csv"] = kinds
    files["config.yaml"] = _configs(systems)
    files |= page.page_files(systems, tables, charts, prose, sources, embed_audio)
    from_here = partial(os.path.relpath, start=out.resolve())
    stored = {
        "format": FORMAT_VERSION,
        "files": [*files, RESULTS_FILE, "results.csv"],
        "systems": [system.with_clips_at(from_here).to_json() for system in systems],
    }
    files[RESULTS_FILE] = json.dumps(stored, ensure_ascii=False)
    files["results.csv"] = results_csv(rows)
    return files


def _stem(system: SystemResult) -> str:
    """Another recogniser's file may well be called baseline_3-gram.jsonl."""
    return file_name(f"other.{system.key[:6]}.{system.name}" if system.label else system.name)


def _hypotheses(measured: Measurement) -> str:
    scores = measured.score.utterances if measured.score else []
    rows = (
        {"id": score.id, "speaker": score.speaker, "text": said, "pred_text": heard}
        for score, said, heard in zip(scores, measured.references, measured.hypotheses, strict=True)
    )
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _configs(systems: Sequence[SystemResult]) -> str:
    """A YAML document for each job."""
    configs = [system.provenance["config"] for system in systems if "config" in system.provenance]
    distinct = [config for at, config in enumerate(configs) if config not in configs[:at]]
    return yaml.safe_dump_all(distinct, allow_unicode=True, sort_keys=False)


def _publish(files: dict[str, bytes], out: Path) -> None:
    with scratch_folder(out / _SCRATCH) as scratch:
        for name, content in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        present = [name for name in files if (out / name).exists()]
        if any(
            (out / name).is_dir() or (out / name).read_bytes() != files[name] for name in present
        ):
            _set_aside(list(dict.fromkeys([*reversed(present), *_earlier_files(out)])), out)
        for name in files:
            _move(scratch / name, out / name)


def _earlier_files(out: Path) -> list[str]:
    try:
        names = read_json(out / RESULTS_FILE)["files"]
        inside = (name for name in names if (out / name).resolve().is_relative_to(out.resolve()))
        return [name for name in inside if (out / name).is_file()]
    except (InputError, ValueError, LookupError, TypeError):
        return []


def _set_aside(names: list[str], out: Path) -> None:
    written = time.strftime("%Y-%m-%d_%H-%M-%S", time.localtime((out / names[0]).stat().st_mtime))
    choices = (out / "earlier" / (f"{written}_{n}" if n else written) for n in count())
    archive = next(folder for folder in choices if not folder.exists())
    for name in names:
        _move(out / name, archive / name)
        if (folder := (out / name).parent) != out:
            with suppress(OSError):
                folder.rmdir()
    _log.warning("%s held other results; they are now in %s", out, archive)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
