"""Choosing and building an engine."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from asr.decode.decoder import Decoder, Sources
from asr.decode.greedy import GreedyDecoder
from asr.decode.joining import Join
from asr.decode.settings import DecoderSettings
from asr.decode.vocabulary import Respell
from asr.errors import InputError, require_extra, require_kenlm
from asr.io.files import PathLike
from asr.lm import NgramModel


def build_decoder(
    labels: Sequence[str],
    lm: PathLike | NgramModel | None = None,
    settings: DecoderSettings | None = None,
    *,
    respell: Respell | None = None,
    hotwords: Iterable[str] = (),
    joins: Iterable[Join] = (),
    **changes: Any,
) -> Decoder:
    """A decoder for a model with these `labels`. Any field of `settings` may be a keyword too.

    `respell` turns a word of the language model into the alphabet's spelling, and hypotheses come
    back in the language model's. It must be importable if worker processes are used.
    `joins` put together words that were heard in parts, though the language model lacks them.
    """
    settings = replace(settings or DecoderSettings(), **changes)
    phrases = (hotwords,) if isinstance(hotwords, str) else tuple(hotwords)
    return build_from(Sources(list(labels), lm, respell, phrases, None, tuple(joins)), settings)


def build_from(sources: Sources, settings: DecoderSettings) -> Decoder:
    if settings.engine == "greedy":
        if sources.lm is not None or sources.hotwords:
            raise InputError("greedy decoding takes no language model or hotwords; use engine=fast")
        return GreedyDecoder(sources, settings)
    # Late, since each engine takes a while to import.
    if settings.engine == "fast":
        from asr.decode.fast import FastDecoder

        return FastDecoder(sources, settings)
    require_kenlm("choose the fast decoder (decoder=fast)")
    require_extra("speech", "pyctcdecode")
    from asr.decode.reference import ReferenceDecoder

    return ReferenceDecoder(sources, settings)
