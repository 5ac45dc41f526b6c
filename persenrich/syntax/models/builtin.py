"""Running a trained model on sentences."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from threading import Lock

import numpy as np

from asr.io.files import PathLike
from persenrich.syntax.models.batches import batches_by_length, one_thread
from persenrich.syntax.models.features import Bags, feature_numbers, sum_bags
from persenrich.syntax.models.lemmas import Analysis, analyze
from persenrich.syntax.models.lstm import Floats, Indices, Layout
from persenrich.syntax.models.model import EZAFE_SUFFIX, FORMAL, INFORMAL, SHIPPED_MODEL, Model
from persenrich.syntax.models.network import Labels, Mask, Pass
from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.chunks import OUTSIDE
from persenrich.text.tokens import MAX_SENTENCE_TOKENS

_BATCH_WORDS = 1000  # Larger batches outgrow the processor's cache.
_BLOCK_SENTENCES = 4000
_REMEMBERED_WORDS = 300_000


class BuiltinParser:
    """The tagger, chunker and parser of one model."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._weights = model.weights | {"chunk_transitions": _legal_chunk_transitions(model)}
        # Without a register, no sentence is ever found informal.
        self._votes = model.weights.get("register", np.zeros((len(model.features) + 1, 1), "f4"))
        self._features = {name: number for number, name in enumerate(model.features)}
        self._stored = {word: number for number, word in enumerate(model.words)}
        self._bag_edges = [0, *accumulate(model.bags.sizes.tolist())]
        self._upos = np.array([tag.removesuffix(EZAFE_SUFFIX) for tag in model.tags], object)
        self._ezafe = np.array([tag.endswith(EZAFE_SUFFIX) for tag in model.tags])
        self._chunks = np.array(model.chunks, object)
        self._relations = np.array([*model.relations, "parataxis", "root"], object)
        self._lock = Lock()  # Threads share a parser, and with it the remembered words.
        self._forget()

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """One tree a sentence, one node a token, with every column filled."""
        return self._label([Tree(list(tokens)) for tokens in sentences], parse=True)

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """Parts of speech, Ezafe, lemmas and features only."""
        return self._label([Tree(list(tokens)) for tokens in sentences], parse=False)

    def parse_tagged(self, trees: Sequence[Tree]) -> list[Tree]:
        """Chunk and parse on the trees' own UPOS, and on their Ezafe where they have it."""
        return self._label([Tree(t.forms, upos=t.upos, ezafe=t.ezafe) for t in trees], parse=True)

    def parse_as(
        self, sentences: Sequence[list[str]], convention: int, context: Floats | None = None
    ) -> list[Tree]:
        """`parse` for a teacher, in one convention, with an encoder's vector for each word."""
        trees = [Tree(tokens) for tokens in sentences]
        with self._lock, one_thread():
            self._label_block(trees, True, convention, context)
        return trees

    def _forget(self) -> None:
        self._rows: dict[str, int] = {}
        self._vectors: Floats = self._weights["features"][:0]
        self._word_votes: Floats = self._votes[:0]
        self._analyses: dict[int, Analysis] = {}

    def _label(self, trees: list[Tree], parse: bool) -> list[Tree]:
        with self._lock, one_thread():
            for start in range(0, len(trees), _BLOCK_SENTENCES):
                if block := [tree for tree in trees[start : start + _BLOCK_SENTENCES] if tree]:
                    self._label_block(block, parse)
        return trees

    def _label_block(
        self,
        trees: list[Tree],
        parse: bool,
        convention: int | None = None,
        context: Floats | None = None,
    ) -> None:
        forms = list(chain.from_iterable(tree.forms for tree in trees))
        rows = self._word_rows(forms)
        edges = [0, *accumulate(map(len, trees))]
        chosen = self._registers(rows, edges) if convention is None else [convention] * len(trees)
        conventions, barred = np.repeat(chosen, np.diff(edges)), self._barred_tags(trees)
        labels, sure = self._predict(rows, edges, conventions, barred, context, parse)
        lemmas, feats = self._analyze(forms, rows, labels.tags)
        upos, ezafe = self._upos[labels.tags].tolist(), self._ezafe[labels.tags].tolist()
        for tree, (start, end) in zip(trees, pairwise(edges), strict=True):
            tree.lemmas, tree.feats = lemmas[start:end], feats[start:end]
            tree.upos, tree.ezafe = tree.upos or upos[start:end], tree.ezafe or ezafe[start:end]
        if parse:
            heads, chunks = labels.heads.tolist(), self._chunks[labels.chunks].tolist()
            relations = self._relations[labels.relations].tolist()
            percents = (100 * sure).astype(np.int64).tolist()
            for tree, (start, end) in zip(trees, pairwise(edges), strict=True):
                tree.heads, tree.relations = heads[start:end], relations[start:end]
                tree.chunks, tree.confidence = chunks[start:end], percents[start:end]

    def _registers(self, rows: Indices, edges: list[int]) -> Indices:
        """Each sentence's convention, by the votes of its words."""
        votes = np.add.reduceat(self._word_votes[rows], edges[:-1])
        return np.where(votes + self._weights.get("register.bias", 0) > 0, INFORMAL, FORMAL).ravel()

    def _predict(
        self,
        rows: Indices,
        edges: list[int],
        conventions: Indices,
        barred: Mask | None,
        context: Floats | None,
        parse: bool,
    ) -> tuple[Labels, Floats]:
        """Labels and confidence in the order of `rows`. Heads count from 1 in each sentence."""
        starts, lengths, offsets = np.array(list(_pieces(edges))).T
        labels = Labels(*np.zeros((4, len(rows)), np.int64))
        confidence = np.zeros(len(rows), np.float32)
        for batch in batches_by_length(lengths.tolist(), _BATCH_WORDS):
            layout = Layout.of(lengths[batch])
            own = np.arange(layout.lengths.sum())
            words = own + np.repeat(starts[batch] - layout.starts, layout.lengths)
            trip, vectors = Pass(self._weights, layout), self._vectors[rows[words]]
            vectors += self._weights["conventions"][conventions[words]]
            if context is not None:
                vectors += trip.read_context([context[words]])
            found = trip.predict(vectors, None if barred is None else barred[words], parse)
            labels.tags[words] = found.tags
            if parse:
                shift = np.repeat(offsets[batch] + 1 - layout.starts, layout.lengths)
                labels.chunks[words], confidence[words] = found.chunks, trip.confidence
                labels.heads[words] = np.where(found.heads == own, 0, found.heads + shift)
                labels.relations[words] = np.where(found.heads == own, -1, found.relations)
        for start, length, offset in zip(starts, lengths, offsets, strict=True) if parse else ():
            if offset:  # A later piece of a long sentence hangs on the first piece's root.
                first = labels.heads[start - offset : start].argmin()
                root = start + labels.heads[start : start + length].argmin()
                labels.heads[root], labels.relations[root] = first + 1, -2
        return labels, confidence

    def _word_rows(self, forms: list[str]) -> Indices:
        if len(self._rows) > _REMEMBERED_WORDS:
            self._forget()
        if new := [form for form in dict.fromkeys(forms) if form not in self._rows]:
            bags = Bags.of(list(map(self._bag, new)))
            start, end = len(self._rows), len(self._rows) + len(new)
            if end > len(self._vectors):
                self._vectors = _grown(self._vectors[:start], 2 * end)
                self._word_votes = _grown(self._word_votes[:start], 2 * end)
            self._vectors[start:end] = sum_bags(self.model.weights["features"], bags)
            self._word_votes[start:end] = sum_bags(self._votes, bags)
            self._rows.update(zip(new, range(start, end), strict=True))
        return np.fromiter(map(self._rows.__getitem__, forms), np.int64, len(forms))

    def _bag(self, form: str) -> list[int]:
        if (word := self._stored.get(form)) is None:
            return feature_numbers(form, self._features)
        start, end = self._bag_edges[word : word + 2]
        numbers: list[int] = self.model.bags.features[start:end].tolist()
        return numbers

    def _barred_tags(self, trees: list[Tree]) -> Mask | None:
        if not any(tree.upos for tree in trees):
            return None
        upos = np.array([tag for tree in trees for tag in tree.upos or [""] * len(tree)], object)
        ezafe = np.concatenate([tree.ezafe or np.full(len(tree), -1) for tree in trees])
        barred: Mask = (upos[:, None] != self._upos) | (ezafe[:, None] == 1 - self._ezafe)
        # A tag that the model has only with, or only without, Ezafe still fixes the UPOS.
        stuck = barred.all(axis=1)
        barred[stuck] = upos[stuck, None] != self._upos
        return barred

    def _analyze(
        self, forms: list[str], rows: Indices, tags: Indices
    ) -> tuple[list[str], list[str]]:
        keys, firsts, places = np.unique(
            rows * len(self._upos) + tags, return_index=True, return_inverse=True
        )
        analyses = []
        for key, word in zip(keys.tolist(), firsts.tolist(), strict=True):
            if key not in self._analyses:
                upos = self._upos[tags[word]]
                self._analyses[key] = analyze(forms[word], upos, self.model.analyses)
            analyses.append(self._analyses[key])
        lemmas, feats = np.array(analyses, object)[places].T.tolist()
        return lemmas, feats


def load_builtin(path: PathLike | None = None) -> BuiltinParser:
    """A model from `train_syntax`, or else the shipped one."""
    return BuiltinParser(Model.load(path or SHIPPED_MODEL))


def _grown(array: Floats, rows: int) -> Floats:
    grown = np.empty((rows, array.shape[1]), np.float32)
    grown[: len(array)] = array
    return grown


def _legal_chunk_transitions(model: Model) -> Floats:
    """The learned scores, with I-NP barred from following anything but B-NP and I-NP."""
    transitions = model.weights["chunk_transitions"].copy()
    for row, before in enumerate([*model.chunks, OUTSIDE]):
        for column, tag in enumerate(model.chunks):
            if tag.startswith("I-") and tag[2:] != before[2:]:
                transitions[row, column] = -1e3
    return transitions


def _pieces(edges: list[int]) -> Iterator[tuple[int, int, int]]:
    """Start, length and place in its sentence of each piece. Choosing a tree takes cubic time."""
    for start, end in pairwise(edges):
        for at in range(start, end, MAX_SENTENCE_TOKENS):
            yield at, min(MAX_SENTENCE_TOKENS, end - at), at - start
