"""Two things that give a model the shape of dialogue: its stock turns, and its short utterances."""

from dataclasses import replace

import numpy as np

from asr.lm import TextShard, encode_sentences
from persenrich.enrich.tables import read_tables

_MOST_COPIES = 100  # Each is a shard to count, and more would only sharpen what is sure already.
_SHORT = 4  # An utterance of more words loses weight,
_FADING = 1.5  # by this power of its length.


def stock_turns(sentences: int, folder: str | None) -> list[TextShard]:
    """The turns of the tables, as often as suits a corpus of this many sentences."""
    tables = read_tables(folder)
    shares = [
        (turn, share * len(choice.options))
        for choice in tables.turns.values()
        for turn, share in choice.options
    ]
    wanted = min(tables.rates["turns"] * sentences / len(shares), _MOST_COPIES)
    counts = np.array([share * wanted for _, share in shares])
    shard = encode_sentences(turn for turn, _ in shares)
    # A weight is the chance that a sentence occurs, so a count over 1 takes several copies.
    copies = int(np.ceil(counts.max()))
    return [replace(shard, weights=counts / copies)] * copies if copies else []


def favour_short(shard: TextShard) -> TextShard:
    """The shard with less weight on its long utterances."""
    lengths = np.diff(shard.variant_starts).clip(min=_SHORT)
    return replace(shard, weights=shard.weights * (_SHORT / lengths) ** _FADING)
