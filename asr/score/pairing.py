"""Finding each reference's hypothesis."""

import logging
import re
from collections.abc import Sequence

from asr.errors import InputError
from asr.score.scorer import Transcript

_log = logging.getLogger(__name__)
_UNLIKE, _LIKE = 0.3, 0.6  # shares of the words of two texts that they have in common
_FEWEST_TELLING_WORDS = 3
_ROWS_TO_CHECK = 50
_MOST_STRAYS = 0.2


def position_id(number: int) -> str:
    """What stands for the id of a row that has none."""
    return f"row {number}"


def match_by_id(references: Sequence[Transcript], hypotheses: Sequence[Transcript]) -> list[str]:
    """The hypotheses' texts in the references' order. Each side must cover the other.

    If there are no ids to match, they are paired by position, with a note.
    """
    return [hypotheses[at].text for at in matching_places(references, hypotheses)]


def matching_places(
    references: Sequence[Transcript], hypotheses: Sequence[Transcript], name: object = "hypotheses"
) -> list[int]:
    """For each reference, the position of its hypothesis. `name` is for messages."""
    if _lack_ids(references) or _lack_ids(hypotheses):
        _check_positions(references, hypotheses, name)
        _check_order(references, hypotheses, name)
        _log.warning("%s: paired with the references by position, as no ids match them", name)
        return list(range(len(references)))
    wanted = dict.fromkeys(each.id for each in references)
    places = {each.id: at for at, each in enumerate(hypotheses)}
    for lacking, have, others in (("hypothesis", places, wanted), ("reference", wanted, places)):
        if missing := [each for each in others if each not in have]:
            raise InputError(
                f"{name}: no {lacking} for {len(missing)} of {len(others)} ids, such as "
                f"{missing[0]}; list the same ids in both files, with empty text where nothing "
                "was said, or name their field with id_column="
            )
    counting = ([str(start + at) for at in range(len(wanted))] for start in (0, 1))
    if list(wanted) == list(places) and list(wanted) in counting:
        _check_order(references, hypotheses, name)  # Each file may have numbered its own rows.
    return [places[each] for each in wanted]


def _check_positions(
    references: Sequence[Transcript], hypotheses: Sequence[Transcript], name: object
) -> None:
    spare = hypotheses[len(references) :]
    if len(hypotheses) < len(references) or any(each.text for each in spare):
        raise InputError(
            f"{name}: {len(hypotheses)} hypotheses for {len(references)} references, and no ids to "
            "match them by; give a line for each, empty where nothing was said"
        )
    for bare, named in ((references, hypotheses), (hypotheses, references)):
        if _lack_ids(named):
            continue
        ids = [each.id for each in named]
        if {word for each in bare for word in each.text.split()[:1]} & {*ids} == {*ids}:
            raise InputError(f"{name}: one file has the other's ids in its text; add format=kaldi")
        if ids == sorted(ids) and ids != (counted := sorted(ids, key=_as_numbered)):
            early, late = next(pair for pair in zip(ids, counted, strict=True) if len({*pair}) > 1)
            raise InputError(
                f"{name}: one file has no ids, and its lines may or may not have {early} before "
                f"{late}; give both files ids, as `transcribe out=NAME.jsonl` does"
            )


def _check_order(
    references: Sequence[Transcript], hypotheses: Sequence[Transcript], name: object
) -> None:
    """Refuse hypotheses of which many say what another reference does, and not what theirs does."""
    said = [set(each.text.split()) for each in references]
    heard = [(at, set(hypotheses[at].text.split())) for at in range(len(said))]
    telling = [(at, words) for at, words in heard if len(words) >= _FEWEST_TELLING_WORDS]
    sample = telling[:: len(telling) // _ROWS_TO_CHECK + 1]
    strays = [
        (at, other)
        for at, words in sample
        if _likeness(words, said[at]) < _UNLIKE
        and _likeness(words, said[other := _likest(words, said)]) > _LIKE
    ]
    if len({other for _, other in strays}) > max(1, _MOST_STRAYS * len(sample)):
        at, other = strays[0]
        raise InputError(
            f"{name}: the rows are in another order, as hypothesis {at + 1} has the words of "
            f"reference {other + 1}; give both files ids, and say where they are with id_column= "
            "or format=kaldi"
        )


def _likest(words: set[str], among: list[set[str]]) -> int:
    return max(range(len(among)), key=lambda at: _likeness(words, among[at]))


def _likeness(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second))


def _as_numbered(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _lack_ids(transcripts: Sequence[Transcript]) -> bool:
    return all(each.id == position_id(at) for at, each in enumerate(transcripts, 1))
