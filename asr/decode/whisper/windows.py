"""Running a search on each window, several at a time on each core."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from asr.acoustic.whisper.model import WhisperModel
from asr.acoustic.whisper.records import Encoded, Frames
from asr.decode.whisper.search import Search, Steps, together
from asr.parallel import in_shards

T = TypeVar("T")
Window = tuple[tuple[int, int], Frames]

_FRAMES_AT_ONCE = 2800  # Two whole windows, or about seven short ones.


def each_window(
    model: WhisperModel, hear: Callable[[Search, Window], Steps[T]], batch: Sequence[Encoded]
) -> Iterator[Iterator[T]]:
    """The results of each recording, which must be used before the next is asked for."""
    from asr.acoustic.whisper.predictor import Tree

    predictor, pieces = model.predictor, model.tokens.pieces

    def work(windows: list[Window]) -> list[T]:
        trees = [Tree(predictor, frames) for _, frames in windows]
        searches = (Search(tree, pieces, predictor.most_tokens) for tree in trees)
        steps = together(list(map(hear, searches, windows)))
        while True:
            try:
                next(steps)
            except StopIteration as stop:
                results: list[T] = stop.value
                return results
            predictor.run(trees)

    windows = (window for each in batch for window in zip(*each, strict=True))
    groups = in_shards(windows, lambda window: len(window[1]), _FRAMES_AT_ONCE)
    results = chain.from_iterable(model.network.map(work, groups))
    for recording in batch:
        yield islice(results, len(recording.spans))
