"""The short way in: a call for each main job, with the command line's names for things."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from asr.errors import InputError
from asr.io.files import PathLike, about_to_write
from asr.lm import check_writable, write_model
from persenrich.experiment import pipeline
from persenrich.experiment.corpus import Paths, as_sources
from persenrich.experiment.keys import Keys, Option
from persenrich.experiment.models import LanguageModel
from persenrich.experiment.options import lm_name
from persenrich.experiment.report import Row, tabulate, write_report
from persenrich.experiment.results import merge
from persenrich.experiment.transcripts import Transcription, check_output, write_transcriptions
from persenrich.experiment.versions import versions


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
    settings = Keys(**keys)
    with about_to_write(out):
        clips = settings.clips(audio, need_text=False)
        check_output(out or "", clips)
        heard = list(pipeline.transcribe(settings, clips))
    if out:
        write_transcriptions(heard, out, word_times, settings.nbest > 1)
    return heard


def compare(
    corpus: Paths = None,
    *,
    text: Paths = None,
    speech: Paths = None,
    lm: Option | Sequence[Option] = "enriched",
    out: PathLike | None = None,
    **keys: Any,
) -> list[Row]:
    """Compare greedy decoding, the baseline and each of `lm`, as `persenrich run` does.

    It returns the rows of results.csv, and writes the report to the folder `out` if that is given.
    """
    if not (options := list(lm) if isinstance(lm, list | tuple) else [lm]):
        raise InputError("lm=[] compares nothing; name at least one model")
    shared, texts, manifests = Keys(corpus, **keys), as_sources(text), as_sources(speech)
    results = []
    for each in options:
        found = pipeline.compare(replace(shared, lm=each), lm_name(each), texts, manifests)
        if isinstance(each, str | Path) and lm_name(each) == "external":
            found[-1] = replace(found[-1], varied={"lm.path": str(each)})
        results += found
    origin = {"versions": versions()}
    systems = merge(replace(each, provenance=each.provenance | origin) for each in results)
    return write_report(systems, out) if out else tabulate(systems)
