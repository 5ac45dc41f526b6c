"""The page's list of utterances: as plain HTML, and as data for report.js to sort and filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import groupby

from asr.runtime.digests import digest_of
from asr.score import Score, UtteranceScore
from asr.score.align import CORRECT
from persenrich.experiment.names import without_shared_folders
from persenrich.experiment.report.entrants import Entrant, ranked_by_wer
from persenrich.experiment.report.markup import has_persian
from persenrich.experiment.report.recordings import script_json
from persenrich.experiment.results import OTHER
from persenrich.score.kinds import KINDS

_PAGE = 20
_FOLD = 100
_BITS = {kind: 1 << place for place, kind in enumerate(KINDS)}

# A run of correct words, or an error: its kind, the word that was said and the one that was heard.
Line = tuple[str | tuple[str, str, str], ...]


@dataclass(frozen=True)
class Transcripts:
    """What every system heard on one test set."""

    test_set: str
    scores: dict[str, Score]  # by system, with the utterances in one order
    first: str  # the system that is shown first
    second: str | None  # and the one that it is set against
    kinds: dict[str, list[int]]  # by system, a bit for each of `KINDS` that an utterance has

    @classmethod
    def of(cls, among: Sequence[Entrant], test_set: str) -> "Transcripts | None":
        """The best model and its baseline come first, each with its first seed."""
        if not (ranking := ranked_by_wer(among, test_set)):
            return None
        ranking.sort(key=lambda each: (not each.baseline(ranking), each.lm == OTHER))
        rival = ranking[0].baseline(ranking) or next(iter(ranking[1:]), None)
        ids = [each.id for each in ranking[0].scores(test_set)[0].utterances]
        scores, kinds = {}, {}
        for run in (run for each in among for run in each.runs):
            if (measured := run.on(test_set)) and measured.score:
                by_id = {each.id: each for each in measured.score.utterances}
                scores[run.name] = Score([by_id[id] for id in ids])
                bits = dict.fromkeys(ids, 0)
                for error in measured.kinds.errors if measured.kinds else ():
                    bits[measured.score.utterances[error.utterance].id] |= _BITS[error.kind]
                kinds[run.name] = list(bits.values())
        second = rival.runs[0].name if rival else None
        return cls(test_set, scores, ranking[0].runs[0].name, second, kinds)

    @property
    def utterances(self) -> Sequence[UtteranceScore]:
        return self.scores[self.first].utterances

    @property
    def shown(self) -> dict[str, Score]:
        return {name: self.scores[name] for name in (self.second, self.first) if name}

    @cached_property
    def stamp(self) -> str:
        """It keeps the clips of another report from being played as these."""
        return digest_of([self.test_set, *(each.id for each in self.utterances)])[:16]

    @cached_property
    def _ids(self) -> list[str]:
        return without_shared_folders([each.id for each in self.utterances])

    @cached_property
    def _script(self) -> str:
        words = [word.reference for each in self.utterances[:_FOLD] for word in each.alignment]
        is_persian = 2 * sum(map(has_persian, words)) >= sum(map(bool, words))
        return 'dir="rtl" lang="fa"' if is_persian else 'dir="ltr"'

    def html(self) -> Iterator[str]:
        errors = [[each.words.errors for each in s.utterances] for s in self.shown.values()]
        gains = [before - after for before, after in zip(errors[0], errors[-1], strict=True)]
        order = sorted(range(len(gains)), key=lambda at: (-abs(gains[at]), -errors[-1][at]))
        summary = f"Those with the most errors come first, of {len(gains):,} utterances."
        if self.second:
            summary = (
                f"Of {len(gains):,} utterances, {self.first} has fewer errors than {self.second} "
                f"in {sum(gain > 0 for gain in gains):,}, and more in "
                f"{sum(gain < 0 for gain in gains):,}. The most changed come first."
            )
        yield f'<section class="reader"><p class="status" role="status">{escape(summary)}</p>'
        yield f'<div class="list">{"".join(map(self._utterance, order[:_PAGE]))}</div><noscript>'
        for start in range(_PAGE, len(order), _FOLD):
            part = order[start : start + _FOLD]
            title = f"<summary>Utterances {start + 1:,} to {start + len(part):,}</summary>"
            yield f"<details>{title}{''.join(map(self._utterance, part))}</details>"
        yield f'</noscript><script type="application/json">{self._data()}</script></section>'

    def _utterance(self, at: int) -> str:
        own = self.utterances[at]
        about = f"<bdi>{escape(self._ids[at])}</bdi> <bdi>{escape(own.speaker or '')}</bdi>"
        said = " ".join(word.reference for word in own.alignment if word.reference)
        lines = [("reference", own.words.length, "word", escape(said))]
        for name, score in self.shown.items():
            heard = score.utterances[at]
            lines.append((name, heard.words.errors, "error", _marked(_line(heard))))
        cells = "".join(
            f'<div class="label"><bdi>{escape(name)}</bdi> <span>{count} {unit}{"s" * (count != 1)}'
            f'</span></div><div class="words" {self._script}>{words}</div>'
            for name, count, unit, words in lines
        )
        return f'<div class="utterance"><div class="id">{about}</div>{cells}</div>'

    def _data(self) -> str:
        lines: dict[Line, int] = {}  # Systems often agree, so each line is given once.
        systems = [
            {
                "name": name,
                "kinds": self.kinds[name],
                "errors": [each.words.errors for each in score.utterances],
                "lines": [lines.setdefault(_line(each), len(lines)) for each in score.utterances],
            }
            for name, score in self.scores.items()
        ]
        names, masks = list(self.scores), set().union(*self.kinds.values())
        return script_json(
            {
                "stamp": self.stamp,
                "page": _PAGE,
                "rtl": "rtl" in self._script,
                "first": names.index(self.first),
                "second": names.index(self.second) if self.second else "",
                "kinds": [(b, KINDS[k]) for k, b in _BITS.items() if any(b & m for m in masks)],
                "ids": self._ids,
                "speakers": [each.speaker or "" for each in self.utterances],
                "words": [each.words.length for each in self.utterances],
                "systems": systems,
                "lines": list(lines),
            }
        )


def _line(utterance: UtteranceScore) -> Line:
    line: list[str | tuple[str, str, str]] = []
    for is_right, run in groupby(utterance.alignment, lambda word: word.kind == CORRECT):
        words = list(run)
        line += [" ".join(word.reference for word in words)] if is_right else words
    return tuple(line)


def _marked(line: Line) -> str:
    return " ".join(escape(part) if isinstance(part, str) else marked_word(*part) for part in line)


def marked_word(kind: str, said: str, heard: str) -> str:
    above, below = escape(said) or "+", escape(heard) or "–"
    return f'<span class="{escape(kind)}"><small>{above}</small> {below}</span>'
