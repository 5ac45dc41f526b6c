"""Word vectors in context from a pretrained encoder, for a teacher that labels raw text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from asr.errors import InputError, require_extra
from asr.runtime.progress import track
from persenrich.syntax.models.batches import batches_by_length
from persenrich.syntax.models.lstm import Floats

# An encoder's middle layers know the most about syntax, so the upper ones are never run.
_LAYERS, _LAYERS_AVERAGED = 8, 4
_BATCH_PIECES = 1000
_SAMPLE_WORDS = 20_000


class Encoder:
    """A frozen BERT-like model. Eight bits would be quicker, but blur XLM-RoBERTa's vectors."""

    def __init__(self, name: str, bfloat16: bool = False) -> None:
        require_extra("speech", "torch", "transformers")
        import torch
        from transformers import AutoModel, AutoTokenizer

        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
            self._model: Any = AutoModel.from_pretrained(name).eval()
            self._model.encoder.layer = self._model.encoder.layer[:_LAYERS]
        except (OSError, ValueError, AttributeError):
            raise InputError(
                f"encoder={name}: cannot load it; name a BERT-like model or its folder, "
                "such as FacebookAI/xlm-roberta-base"
            ) from None
        self._model.to(torch.bfloat16 if bfloat16 else torch.float32)
        self._standard: tuple[Floats, Floats] | None = None

    def vectors(self, sentences: Sequence[list[str]]) -> list[Floats]:
        """A (word, width) array for each sentence, standardised by the first call's words."""
        edges = np.cumsum([0, *map(len, sentences)])
        vectors: Any = np.zeros((edges[-1], self._model.config.hidden_size), np.float16)
        split: list[Floats] = np.split(vectors, edges[1:-1])
        lengths = list(map(len, self._pieces(sentences)["input_ids"]))
        for batch in track(list(batches_by_length(lengths, _BATCH_PIECES)), "encoding batches"):
            for at, words in zip(batch, self._encode([sentences[at] for at in batch]), strict=True):
                split[at][:] = words
        if self._standard is None:
            sample = vectors[:: 1 + len(vectors) // _SAMPLE_WORDS].astype(np.float32)
            self._standard = sample.mean(axis=0), sample.std(axis=0) + 1e-3
        mean, spread = self._standard
        for words in split:
            words[:] = (words - mean) / spread
        return split

    def _pieces(self, sentences: Sequence[list[str]], **options: Any) -> Any:
        limit = self._model.config.max_position_embeddings - 2
        return self._tokenizer(
            list(sentences), is_split_into_words=True, truncation=True, max_length=limit, **options
        )

    def _encode(self, sentences: Sequence[list[str]]) -> list[Floats]:
        """Each word as the mean of its pieces."""
        import torch

        pieces = self._pieces(sentences, padding=True, return_tensors="pt")
        with torch.inference_mode():
            layers = self._model(**pieces, output_hidden_states=True).hidden_states
            states = torch.stack(layers[-_LAYERS_AVERAGED:]).float().mean(0).numpy()
        encoded = []
        for row, words in enumerate(sentences):
            owners = np.array([-1 if word is None else word for word in pieces.word_ids(row)])
            shares = (owners == np.arange(len(words))[:, None]).astype(np.float32)
            encoded.append(shares @ states[row] / np.maximum(shares.sum(axis=1, keepdims=True), 1))
        return encoded
