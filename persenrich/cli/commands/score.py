import gc
from dataclasses import dataclass
from pathlib import Path

from asr.errors import InputError
from asr.io.files import STANDARD_STREAM
from asr.io.outputs import write_json
from asr.io.rows import settings_named
from asr.score import Score
from asr.score.pairing import matching_places
from asr.score.transcripts import Layout, hypothesis_file, reference_file
from persenrich.cli.configure import Job
from persenrich.cli.keys import Paths
from persenrich.experiment.corpus import as_sources
from persenrich.experiment.kind_tables import (
    KindRow,
    change_table,
    count_table,
    example_table,
    kind_rows,
)
from persenrich.experiment.names import short_names
from persenrich.experiment.score_tables import confusion_table, speaker_table, summary_table
from persenrich.experiment.terminal import print_table
from persenrich.score import SortedErrors, persian_scorer, sort_errors
from persenrich.text.language import check_words


@dataclass
class Config:
    reference: str
    hypothesis: Paths
    column: str | None
    reference_column: str | None
    id_column: str | None
    format: str | None
    reference_format: str | None
    out: str | None
    by_speaker: bool
    confusions: int
    kinds: bool
    encoding: str


def run(job: Job[Config]) -> None:
    gc.disable()  # Scoring makes no cycles, and looking for them takes a sixth of its time.
    try:
        _score(job.config)
    finally:
        gc.enable()


def _score(config: Config) -> None:
    layout = Layout(config.encoding, config.column, config.format, config.id_column)
    own_format = config.reference_format or config.format
    with settings_named(column="reference_column"):
        references, reference_column, *_ = reference_file(
            config.reference, layout._replace(column=config.reference_column, format=own_format)
        )
    check_words(config.reference, (each.text for each in references))
    scorer = persian_scorer(references)
    scores, oracles = {}, {}
    for name, path in short_names(as_sources(config.hypothesis)).items():
        hypotheses, column, lists, _ = hypothesis_file(path, layout, references)
        check_words(path, (each.text for each in hypotheses))
        if column and column == reference_column and _is_one_file(path, config.reference):
            raise InputError(
                f"{path}: '{column}' would be scored against itself; "
                "name the two fields with reference_column= and column="
            )
        order = matching_places(references, hypotheses, path)
        scores[name] = scorer.score([hypotheses[at].text for at in order])
        if lists:
            oracles[name] = scorer.oracle_wer([[hypotheses[at].text, *lists[at]] for at in order])
    if not scores:
        raise InputError("give hypothesis=FILE, the transcripts to score")
    texts = [each.text for each in references]
    errors = {name: sort_errors(score, texts) for name, score in scores.items() if config.kinds}
    first = list(errors.values())[:1]
    kinds = {
        name: kind_rows([own], () if own is first[0] else first) for name, own in errors.items()
    }
    if config.out:
        figures = {name: _as_json(score, oracles.get(name)) for name, score in scores.items()}
        for name, rows in kinds.items():
            figures[name]["kinds"] = [row._asdict() for row in rows if row.errors is not None]
            figures[name]["sorted_errors"] = [error._asdict() for error in errors[name].errors]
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
    if config.kinds:
        _print_kinds(errors, kinds)


def _print_kinds(errors: dict[str, SortedErrors], kinds: dict[str, list[KindRow]]) -> None:
    first, *others = errors
    tables = {"errors by kind": count_table(kinds, unknown=False)}
    if others:
        tables[f"against {first}"] = change_table(kinds)
        for name in others:
            tables[f"what {name} changed"] = example_table(errors[name], errors[first])
    else:
        tables["examples"] = example_table(errors[first])
    for title, table in tables.items():
        if table[1:]:
            print(f"\n{title}")
            print_table(table)


def _is_one_file(first: str, second: str) -> bool:
    return STANDARD_STREAM not in (first, second) and Path(first).samefile(second)


def _as_json(score: Score, oracle_wer: float | None) -> dict[str, object]:
    rates = {
        "wer": score.wer,
        "register_wer": score.register_wer,
        "cer": score.cer,
        "strict_wer": score.strict_wer,
    }
    return {**rates, "oracle_wer": oracle_wer, **score.words._asdict(), **score.to_json()}
