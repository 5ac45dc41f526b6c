"""The short way in: a call for each main job, with the command line's names for things."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

from asr.errors import InputError
from asr.io.files import PathLike, about_to_write
from asr.lm import check_writable, write_model
from asr.score.transcripts import Layout
from persenrich.experiment import pipeline
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.export import export_to
from persenrich.experiment.keys import Keys, Option
from persenrich.experiment.models import LanguageModel
from persenrich.experiment.names import without_shared_folders
from persenrich.experiment.options import lm_name
from persenrich.experiment.other_systems import OtherFiles
from persenrich.experiment.recorded import recorded
from persenrich.experiment.report import Row, tabulate, write_report
from persenrich.experiment.results import merge
from persenrich.experiment.transcripts import Transcription, check_output, write_transcriptions
from persenrich.experiment.versions import versions

_SWEPT = ("corpus_words", "max_ngrams", "max_words", "ablate", "decoder", "order", "seed")


def build(corpus: Paths = None, out: PathLike | None = None, **keys: Any) -> LanguageModel:
    """Build a language model, as `persenrich build` does, and write it to `out` if given."""
    if out:
        check_writable(out)
    with about_to_write(out):
        model = pipeline.build(Keys(corpus, **keys))
    if out:
        write_model(model.build(), out)
    return model


def transcribe(
    audio: Paths, out: PathLike | None = None, *, word_times: bool = False, **keys: Any
) -> list[Transcription]:
    """Transcribe files, folders or manifests, as `persenrich transcribe` does."""
    settings = _ready_by_default(keys)
    with about_to_write(out):
        clips = settings.clips(audio, need_text=False)
        check_output(out or "", clips)
        heard = list(pipeline.transcribe(settings, clips))
    if out:
        write_transcriptions(heard, out, word_times, settings.nbest > 1)
    return heard


def export(
    out: PathLike, target: str = "pyctcdecode", *, tokenizer: PathLike | None = None, **keys: Any
) -> None:
    """Write the new folder `out` for another program to load, as `persenrich export` does."""
    with about_to_write(out):
        export_to(out, target, _ready_by_default(keys), tokenizer)


def _ready_by_default(keys: dict[str, Any]) -> Keys:
    settings = Keys(**keys)
    return settings if "lm" in keys or settings.corpus else replace(settings, lm="ready")


def compare(
    corpus: Paths = None,
    *,
    text: Paths = None,
    speech: Paths = None,
    lm: Option | Sequence[Option] = "enriched",
    systems: Paths = None,
    out: PathLike | None = None,
    embed_audio: bool = False,
    **keys: Any,
) -> list[Row]:
    """Compare greedy decoding, the baseline and each of `lm`, as `persenrich run` does.

    A list is a sweep for `order`, `seed`, `corpus_words`, `max_ngrams`, `max_words`, `ablate` and
    `decoder` too. It returns the rows of results.csv, and writes the report to the folder `out` if
    that is given.
    """
    layout = [keys.pop(f"systems_{key}", None) for key in ("column", "format", "id_column")]
    sweep = {key: _values(key, keys.pop(key)) for key in _SWEPT if key in keys}
    sweep["lm"] = _values("lm", lm)
    shared, texts, manifests = Keys(corpus, **keys), as_sources(text), as_sources(speech)
    others = OtherFiles(as_sources(systems), Layout(shared.text_encoding, *layout))
    tests = {"text": list(texts), "speech": list(manifests), "systems": list(others.paths)}
    files = [str(each) for each in sweep["lm"] if isinstance(each, str | Path)]
    shown = dict(zip(files, without_shared_folders(files), strict=True))
    results = []
    for values in product(*sweep.values()):
        own = dict(zip(sweep, values, strict=True))
        job = replace(shared, **own)
        found = pipeline.compare(job, lm_name(job.lm), texts, manifests, others)
        varied = {k: str(v) for k, v in own.items() if sweep[k][1:] and isinstance(v, int | str)}
        origin = recorded(job, tests) | {"seed": job.seed, "versions": versions()}
        for each in found:
            each = replace(each, provenance=origin | each.provenance).swept(varied)
            if each.lm == "external" and isinstance(job.lm, str | Path):
                each = replace(each, varied={"lm.path": shown[str(job.lm)]} | each.varied)
            results.append(each)
    merged = merge(results)
    return write_report(merged, out, embed_audio) if out else tabulate(merged)


def _values(key: str, given: object) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    if not (values := [int(each) if isinstance(each, Integral) else each for each in given]):
        raise InputError(f"{key}=[] compares nothing; give at least one value")
    return values
