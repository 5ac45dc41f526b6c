"""What the network knows of a word out of context. A word's vector is the sum of its features'.

These are the paper's emission features (form, affixes, punctuation and digit marks) plus what
hazm's lexicon and our verb tables say. The LSTM stands in for its neighbour and bigram features.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from asr.runtime.jit import kernel
from persenrich.syntax.models.lstm import Floats, Indices
from persenrich.syntax.treebank.ezafe import has_written_ezafe
from persenrich.text import ZWNJ, lexicon, spell
from persenrich.text.nouns import guess_suffix
from persenrich.text.verbs import analyze_verb

_LONGEST_WORD = 40
_VERB_READINGS = 3


def word_features(form: str) -> list[str]:
    word = spell(form[:_LONGEST_WORD])
    letters = word.replace(ZWNJ, "")
    if any(map(str.isdigit, letters)):
        digits = "".join("0" if letter.isdigit() else letter for letter in letters)
        return ["shape=number", f"word={digits}"]
    if not any(map(str.isalpha, letters)):
        return ["shape=mark", f"word={letters}"]
    if letters.isascii():
        return ["shape=latin"]
    features = [f"word={letters}", f"length={min(len(letters), 9)}"]
    features += [f"prefix={letters[:size]}" for size in (1, 2, 3) if size < len(letters)]
    features += [f"suffix={letters[-size:]}" for size in (1, 2, 3, 4) if size < len(letters)]
    if ZWNJ in word:
        features += [f"first={word.partition(ZWNJ)[0]}", f"last={word.rpartition(ZWNJ)[2]}"]
    if has_written_ezafe(form):
        features.append("shape=ezafe")
    return list(dict.fromkeys(chain(features, _lexical(letters), _verbal(letters))))


def _lexical(letters: str) -> Iterator[str]:
    entries = lexicon.words()
    if entry := entries.get(lexicon.spellings().get(letters, "")):
        yield f"listed={','.join(sorted(entry.tags))}"
        yield f"frequency={entry.frequency.bit_length() // 2}"
    else:
        yield "listed=no"
    stem, suffix = guess_suffix(letters)
    if suffix:
        yield f"ending={suffix}"
        if not entry or len(stem) > 3:
            yield f"word={stem.replace(ZWNJ, '')}" if not entry else f"stem={stem}"
        if stem_entry := entries.get(stem):
            yield f"stem_listed={bool(entry)},{','.join(sorted(stem_entry.tags))}"


def _verbal(letters: str) -> Iterator[str]:
    for form in analyze_verb(letters)[:_VERB_READINGS]:
        yield f"verb={form.tense},{form.colloquial},{form.verb.everyday}"
        yield f"person={form.person.ordinal},{form.person.is_plural}"
        yield f"lemma={form.verb.past}"


class Bags(NamedTuple):
    """The feature numbers of several words, end to end."""

    features: Indices
    sizes: Indices

    @classmethod
    def of(cls, words: Sequence[Sequence[int]]) -> "Bags":
        features = np.fromiter(chain.from_iterable(words), np.int64)
        return cls(features, np.fromiter(map(len, words), np.int64, len(words)))


def feature_numbers(form: str, numbers: Mapping[str, int]) -> list[int]:
    return [numbers[feature] for feature in word_features(form) if feature in numbers]


@kernel
def sum_bags(table: Floats, bags: Bags) -> Floats:
    """The sum of each word's rows of `table`."""
    sums = np.zeros((len(bags.sizes), table.shape[1]), np.float32)
    at = 0
    for word in range(len(bags.sizes)):
        for feature in bags.features[at : at + bags.sizes[word]]:
            for k in range(table.shape[1]):
                sums[word, k] += table[feature, k]
        at += bags.sizes[word]
    return sums
