"""The stage that scores transcripts. It reads enrichment's tables, which decoding does not."""

from contextlib import suppress
from typing import Any

from asr.errors import InputError
from asr.lm import read_words
from persenrich.experiment.decoding import AnySearch, SpeechSet, decode_set, in_one_form
from persenrich.experiment.model_files import ModelFile
from persenrich.experiment.results import Measurement
from persenrich.experiment.stages import stores_value
from persenrich.experiment.workspace import Workspace
from persenrich.score import persian_scorer, sort_errors


@stores_value("scores")
def measure_errors(
    space: Workspace, search: AnySearch, speech: SpeechSet, nbest: int
) -> dict[str, Any]:
    """A `Measurement` as JSON. Above 1, `nbest` adds the oracle WER of that many hypotheses."""
    best, oracle_wer = decode_set(space, search, speech, nbest)
    return measure_transcripts(speech, best, oracle_wer, search.model).to_json()


def measure_transcripts(
    speech: SpeechSet,
    hypotheses: list[str],
    oracle_wer: float | None = None,
    model: ModelFile | None = None,
) -> Measurement:
    references = [reference.text for reference in speech.references]
    score = persian_scorer(speech.references).score(hypotheses)
    kinds = sort_errors(score, references, _vocabulary(model) if model else None)
    return Measurement(speech.name, None, None, score, oracle_wer, references, hypotheses, kinds)


def _vocabulary(model: ModelFile) -> list[str] | None:
    """Its words in the letters of a score. A KenLM binary may list none."""
    with suppress(InputError):
        return list(map(in_one_form, read_words(model.path))) or None
    return None
