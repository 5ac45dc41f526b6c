"""The search over one window.

Added to Whisper, a language model tempts the search to skip and to stop early, as every word costs,
and its bonus for length tempts it to loop. So Whisper's greedy text goes first, and sets the length
that the others are held to.

A search is a generator, which yields whenever it waits for the predictor to compute new nodes.
"""

import codecs
import math
import re
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from asr.decode.whisper.readings import Reader, Reading

if TYPE_CHECKING:
    from asr.acoustic.whisper.predictor import Node, Tree

T = TypeVar("T")
Steps = Generator[None, None, T]

_COST_OF_LACKING = 0.8  # For each letter that a text has fewer than the greedy one.
_SHORTEST, _LONGEST, _FEW = 0.85, 1.35, 5  # It may have so many times its letters, give or take.
_FREE_REPEATS = 2
_END_MARGIN = 3.0  # Whisper itself must find the end nearly as likely as any token.
# A loop is a phrase of up to so many tokens, said so many times, and in all at least so long.
_LONGEST_PHRASE, _REPEATS, _LOOP_TOKENS = 40, 3, 24


class Path(NamedTuple):
    node: "Node"  # After its last token; in a candidate, before it.
    tokens: tuple[int, ...] = ()
    log_probs: tuple[float, ...] = ()  # Whisper's, for each token.
    ends: tuple[int, ...] = ()  # The length of the text after each token.
    acoustic: float = 0.0
    text: str = ""
    undecoded: bytes = b""  # The first bytes of a letter.
    readings: Sequence[Reading] = ()
    rank: float = 0.0


class Limits(NamedTuple):
    width: int
    beam_floor: float  # As natural logarithms, below the best.
    token_floor: float


class Search:
    def __init__(self, tree: "Tree", pieces: Sequence[bytes], most_tokens: int) -> None:
        self.tree, self._pieces, self._most_tokens = tree, pieces, most_tokens

    def greedy(self, stop_loops: bool = False) -> Steps[Path]:
        """Whisper's own greedy decoding, unless it is to end where it goes into a loop."""
        path = Path(self.tree.root)
        while True:
            yield
            token, log_prob = path.node.likely[0]
            is_cut = len(path.tokens) == self._most_tokens or (stop_loops and _loops(path))
            if token == len(self._pieces) or is_cut:
                return path._replace(acoustic=path.acoustic + path.node.end_log_prob)
            path = self.followed(self.candidate(path, token, log_prob))

    def fused(self, readers: Sequence[Reader], limits: Limits) -> Steps[list[list[Path]]]:
        """For each reader its finished paths, best first, each with one reading."""
        anchor = yield from self.greedy(stop_loops=True)
        return (yield from together([self._beam_search(anchor, each, limits) for each in readers]))

    def candidate(self, path: Path, token: int, log_prob: float) -> Path:
        written = path.undecoded + self._pieces[token]
        text, used = codecs.utf_8_decode(written, "ignore", False)
        return Path(
            path.node,
            (*path.tokens, token),
            (*path.log_probs, log_prob),
            (*path.ends, len(path.text) + len(text)),
            path.acoustic + log_prob,
            path.text + text,
            written[used:],
        )

    def followed(self, candidate: Path) -> Path:
        return candidate._replace(node=self.tree.follow(candidate.node, candidate.tokens[-1]))

    def _beam_search(self, anchor: Path, reader: Reader, limits: Limits) -> Steps[list[Path]]:
        length = _letters(anchor)
        longest = _LONGEST * length + _FEW if length else 0
        if _loops(anchor):  # Then its length says nothing.
            length, longest = 0, math.inf
        # Repeating a common word is the cheapest way to make up the length.
        most_repeats = max(_FREE_REPEATS, _longest_run(anchor))

        def finished(path: Path, acoustic: float) -> Path:
            last = reader.finish(path.readings)
            score = last.score - _COST_OF_LACKING * max(length - _letters(path), 0)
            last = last._replace(score=score)
            return path._replace(acoustic=acoustic, readings=[last], rank=acoustic + score)

        anchor = anchor._replace(readings=reader.extend(reader.start, anchor.text, 0))
        fallback = finished(anchor, anchor.acoustic)
        done = [] if _loops(anchor) else [fallback]
        live = [Path(self.tree.root, readings=reader.start)]
        for _ in range(self._most_tokens):
            for path in live:
                may_end = path.node.end_log_prob >= path.node.likely[0][1] - _END_MARGIN
                if may_end and _letters(path) >= _SHORTEST * length - _FEW:
                    done.append(finished(path, path.acoustic + path.node.end_log_prob))
            ranked = sorted(self._candidates(live, reader, limits), key=lambda path: -path.rank)
            floor = max((path.rank for path in [*ranked[:1], *done]), default=0) + limits.beam_floor
            best: dict[tuple[str, bytes], Path] = {}
            for path in ranked:
                if len(best) == limits.width or path.rank < floor:
                    break
                fits = _letters(path) <= longest and _longest_run(path) <= most_repeats
                if fits and not _loops(path):
                    best.setdefault((path.text, path.undecoded), path)
            if not (live := list(map(self.followed, best.values()))):
                break
            yield
        return sorted(done, key=lambda path: -path.rank) or [fallback]

    def _candidates(self, live: list[Path], reader: Reader, limits: Limits) -> Iterator[Path]:
        for path in live:
            place, floor = len(path.text), path.node.likely[0][1] + limits.token_floor
            for token, log_prob in path.node.likely:
                if log_prob >= floor and token < len(self._pieces):
                    new = self.candidate(path, token, log_prob)
                    readings = reader.extend(path.readings, new.text[place:], place)
                    if (outlook := reader.outlook(readings)) > -math.inf:
                        yield new._replace(readings=readings, rank=new.acoustic + outlook)


def together(searches: Sequence[Steps[T]]) -> Steps[list[T]]:
    """Searches that take their steps at the same time."""
    results: dict[Steps[T], T] = {}
    while True:
        for search in (each for each in searches if each not in results):
            try:
                next(search)
            except StopIteration as stop:
                results[search] = stop.value
        if len(results) == len(searches):
            return [results[search] for search in searches]
        yield


def _letters(path: Path) -> int:
    return sum(map(str.isalnum, path.text))


def _longest_run(path: Path) -> int:
    """The most times running that it has one word."""
    return max((len(list(run)) for _, run in groupby(re.findall(r"\w+", path.text))), default=0)


def _loops(path: Path) -> bool:
    """Whether it ends in more repeats than people would say."""
    tokens = path.tokens
    for period in range(1, min(_LONGEST_PHRASE, len(tokens) // _REPEATS) + 1):
        span = max(_REPEATS * period, _LOOP_TOKENS)
        if span <= len(tokens) and tokens[-span:-period] == tokens[period - span :]:
            return True
    return False
