"""Matching the language model's spelling to an acoustic model's alphabet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from asr.decode.joining import Join
from asr.decode.vocabulary import HALF_SPACES, HalfSpace
from persenrich.text import ZWNJ
from persenrich.text.letters import ALPHABET, NON_JOINING, fold_letters
from persenrich.text.spelling import affix_patterns
from persenrich.text.verbs import analyze_verb

# The glottal stop, which quick speech drops: بعد (then) is said as بد, and جمع (sum) as جم.
WEAK_LETTERS = "عئء"

_VERB_PREFIXES = ("می", "نمی")
_PLURALS = ("ها", "های", "هایی")
_SHORTEST_STEM = 3  # تنها (alone) and رها (free) are no plurals.


def standard_labels(labels: Sequence[str]) -> list[str]:
    """The labels in the normaliser's letters: ی for Arabic ي, and nothing for a vowel mark."""
    folded = list(map(fold_letters, labels))
    return folded if is_persian(folded) and "" in labels else list(labels)


def is_persian(labels: Sequence[str]) -> bool:
    return not set(ALPHABET).isdisjoint("".join(labels))


def half_space_habit(labels: Sequence[str], transcripts: Iterable[str]) -> HalfSpace:
    """What the model mostly writes after می and before ها, in its own greedy transcripts.

    Its alphabet alone does not tell: a model may have the half-space and never use it.
    """
    if not is_persian(labels):
        return "keep"
    votes: Counter[HalfSpace | None] = Counter({"keep" if ZWNJ in "".join(labels) else "join": 1})
    votes.update(_vote(word) for text in transcripts for word in text.split())
    return max(HALF_SPACES, key=votes.__getitem__)


@cache
def joins_for(half_space: str) -> tuple[Join, ...]:
    """What gives a word its half-space back, if it was heard in parts and no model knew it."""
    return () if half_space == "keep" else tuple(Join(*each) for each in affix_patterns())


def joined(word: str) -> str:
    return word.replace(ZWNJ, "")


def folded_and_joined(word: str) -> str:
    return joined(fold_letters(word))


def _vote(word: str) -> HalfSpace | None:
    if word in _VERB_PREFIXES or word in _PLURALS:
        return "space"
    if ZWNJ in word:
        return "keep"
    for prefix in _VERB_PREFIXES:
        if word.startswith(prefix) and analyze_verb(prefix + ZWNJ + word.removeprefix(prefix)):
            return "join"
    stems = (word.removesuffix(plural) for plural in _PLURALS if word.endswith(plural))
    is_plural = any(len(stem) >= _SHORTEST_STEM and stem[-1] not in NON_JOINING for stem in stems)
    return "join" if is_plural else None
