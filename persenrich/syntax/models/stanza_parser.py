"""Stanza's Persian models, giving the same trees as the built-in parser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asr.errors import InputError, require_extra
from persenrich.syntax.models.batches import batches_by_length
from persenrich.syntax.tree import UNSET, Tree
from persenrich.syntax.treebank.given import complete_tree

MAX_STANZA_TOKENS = 1000  # Its memory grows with the square of a sentence's length.

_WORDS_A_CALL = 20_000


class StanzaParser:
    """Stanza tags and parses the given tokens; Ezafe and chunks are derived from its trees."""

    def __init__(self, folder: str | None = None, device: str = "auto") -> None:
        require_extra("stanza", "stanza")
        import stanza

        if folder is not None and not Path(folder, "resources.json").is_file():
            raise InputError(
                f"{folder}: has no resources.json; give the folder that "
                "stanza.download('fa', model_dir=FOLDER) filled"
            )
        source = {"dir": folder, "download_method": None} if folder else {}
        try:
            self._pipeline: Any = stanza.Pipeline(
                "fa",
                processors="tokenize,pos,lemma,depparse",
                tokenize_pretokenized=True,
                device=None if device == "auto" else device,
                logging_level="ERROR",
                **(source or {"download_method": "reuse_resources"}),
            )
        except Exception as error:  # Stanza, torch and requests share no narrower base class.
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"
            raise InputError(
                f"{folder or 'parser=stanza'}: cannot load Stanza's Persian models ({cause}); "
                "check parser.device, or download them where there is a network and give "
                "parser.path=FOLDER"
            ) from None

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        trees = [Tree(list(tokens)) for tokens in sentences]
        filled = [tree for tree in trees if tree]
        if (longest := max(map(len, filled), default=0)) > MAX_STANZA_TOKENS:
            raise InputError(
                f"a sentence has {longest:,} tokens, and parser=stanza takes "
                f"{MAX_STANZA_TOKENS:,}; split it, or use parser=builtin"
            )
        for batch in batches_by_length(list(map(len, filled)), _WORDS_A_CALL):
            document = self._pipeline([filled[at].forms for at in batch])
            for at, sentence in zip(batch, document.sentences, strict=True):
                _fill(filled[at], sentence.words)
        return [complete_tree(tree) for tree in trees]


def _fill(tree: Tree, words: list[Any]) -> None:
    for word in words:
        tree.lemmas.append(word.lemma or word.text)
        tree.upos.append(word.upos)
        tree.feats.append(word.feats or UNSET)
        tree.heads.append(word.head)
        tree.relations.append(word.deprel)
