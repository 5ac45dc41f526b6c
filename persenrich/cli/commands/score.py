from dataclasses import dataclass

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM, format_suffix, read_json_lines
from asr.io.outputs import write_json
from asr.score import Score, Scorer, read_hypotheses, read_references
from asr.score.transcripts import matching_places, refuse_copied_references
from persenrich.cli.configure import Job
from persenrich.cli.keys import Paths
from persenrich.cli.paths import as_sources
from persenrich.experiment.names import short_names
from persenrich.experiment.score_tables import confusion_table, speaker_table, summary_table
from persenrich.experiment.terminal import print_table
from persenrich.text import ZWNJ, normalize


@dataclass
class Config:
    reference: str
    hypothesis: Paths
    column: str | None
    out: str | None
    by_speaker: bool
    confusions: int
    encoding: str


def run(job: Job[Config]) -> None:
    config = job.config
    references = read_references(config.reference, config.encoding)
    scorer = Scorer(references, normalize, ZWNJ)
    scores, oracles = {}, {}
    for name, path in short_names(as_sources(config.hypothesis)).items():
        hypotheses = read_hypotheses(path, config.encoding, config.column)
        try:
            order = matching_places(references, hypotheses)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        texts = [hypotheses[at].text for at in order]
        if not config.column:
            refuse_copied_references(path, config.encoding, references, texts)
        scores[name] = scorer.score(texts)
        if lists := _nbest_lists(path, config.encoding):
            oracles[name] = scorer.oracle_wer([[hypotheses[at].text, *lists[at]] for at in order])
    if not scores:
        raise InputError("give hypothesis=FILE, the transcripts to score")
    if config.out:
        figures = {name: _as_json(score, oracles.get(name)) for name, score in scores.items()}
        write_json(config.out, figures)
    if config.out == STANDARD_STREAM:
        return
    print_table(summary_table(scores))
    for name, wer in oracles.items():
        print(f"oracle WER of {name}: {wer:.2f}")
    if config.by_speaker:
        print()
        print_table(speaker_table(scores))
    if config.confusions > 0:
        for name, score in scores.items():
            print(f"\ncommonest errors of {name}")
            print_table(confusion_table(score, config.confusions))


def _nbest_lists(path: str, encoding: str) -> list[list[str]]:
    """Each row's alternatives, as `transcribe nbest=N` writes them; nothing if it has none."""
    if format_suffix(path) != ".jsonl":
        return []
    try:
        rows = [row for _, row in read_json_lines(path, encoding)]
        return [[str(each["text"]) for each in row["nbest"]] for row in rows]
    except (KeyError, TypeError):
        return []


def _as_json(score: Score, oracle_wer: float | None) -> dict[str, object]:
    rates = {"wer": score.wer, "cer": score.cer, "strict_wer": score.strict_wer}
    return {**rates, "oracle_wer": oracle_wer, **score.words._asdict(), **score.to_json()}
