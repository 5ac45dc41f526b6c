import json
from dataclasses import dataclass

from asr.files import write_text
from asr.score import Score, Scorer, match_by_id, read_hypotheses, read_references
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
    out: str | None
    by_speaker: bool
    confusions: int
    encoding: str


def run(job: Job[Config]) -> None:
    config = job.config
    references = read_references(config.reference, config.encoding)
    scorer = Scorer(references, normalize, ZWNJ)
    scores: dict[str, Score] = {}
    for name, path in short_names(as_sources(config.hypothesis)).items():
        scores[name] = scorer.score(match_by_id(references, read_hypotheses(path, config.encoding)))
    if config.out:
        with write_text(config.out) as out:
            json.dump({name: _as_json(s) for name, s in scores.items()}, out, ensure_ascii=False)
    if config.out == "-":
        return
    print_table(summary_table(scores))
    if config.by_speaker:
        print()
        print_table(speaker_table(scores))
    if config.confusions > 0:
        for name, score in scores.items():
            print(f"\ncommonest errors of {name}")
            print_table(confusion_table(score, config.confusions))


def _as_json(score: Score) -> dict[str, object]:
    rates = {"wer": score.wer, "cer": score.cer, "strict_wer": score.strict_wer}
    return {**rates, **score.words._asdict(), **score.to_json()}
