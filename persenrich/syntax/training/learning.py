"""Fitting the network to labelled sentences."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from asr.runtime.jit import kernel
from persenrich.syntax.models.batches import batches_by_length, one_thread
from persenrich.syntax.models.features import Bags, sum_bags, word_features
from persenrich.syntax.models.lstm import Floats, Indices, Layout
from persenrich.syntax.models.model import EZAFE_SUFFIX, Model
from persenrich.syntax.models.network import Labels, Pass, Weights, initial_weights, sum_by
from persenrich.syntax.training.settings import NetworkSettings
from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.chunks import tree_chunks
from persenrich.syntax.treebank.conventions import select_words, surface_view

_log = logging.getLogger(__name__)

# How often a sentence is shown as written in raw text, and without its closing mark.
_SURFACE_SHARE, _UNCLOSED_SHARE = 0.5, 0.25
_LONE_VERB_SHARE = 0.02
_MOMENTUM, _MEMORY, _TINY = np.float32(0.9), np.float32(0.98), np.float32(1e-12)
_WARM_UP = 0.03


class Example(NamedTuple):
    """A sentence with tags and Ezafe, and perhaps a tree.

    The network is told each sentence's `convention`, so that treebanks that disagree do not blur.
    """

    tree: Tree
    convention: int = 0
    context: Floats | None = None  # an encoder's vector for each token, for a teacher


def joint_tags(tree: Tree, ezafe: bool = True) -> list[str]:
    """Each word's part of speech joined with its Ezafe label."""
    if not ezafe:
        return tree.upos
    return [tag + EZAFE_SUFFIX * mark for tag, mark in zip(tree.upos, tree.ezafe, strict=True)]


def fit(
    examples: Sequence[Example],
    settings: NetworkSettings,
    after_epoch: Callable[[int, Model], None] | None = None,
) -> Model:
    """Train from random weights. Repeat an example to give it more weight."""
    rng = np.random.default_rng(settings.seed)
    distinct = {id(example.tree): example for example in examples}
    views = {key: _views(example) for key, example in distinct.items()}
    learner = _Learner(list(distinct.values()), list(views.values()), settings, rng)
    with one_thread():
        for epoch in range(settings.epochs):
            shown = [_choose(views[id(example.tree)], rng) for example in examples]
            shown += _lone_verbs(shown, rng)
            batches = list(_shuffled_batches(shown, settings.batch_words, rng))
            loss = 0.0
            for step, at in enumerate(rng.permutation(len(batches)), 1):
                done = (epoch + step / len(batches)) / settings.epochs
                pace = min(done / _WARM_UP, (1.01 - done) / (1.01 - _WARM_UP))
                loss += learner.step(batches[at], settings.learning_rate * pace)
            words = sum(len(example.tree) for example in shown)
            _log.info("epoch %d/%d: loss %.3f a word", epoch + 1, settings.epochs, loss / words)
            if after_epoch:
                after_epoch(epoch + 1, learner.model)
    return learner.model


def _views(example: Example) -> list[Example]:
    """The treebank's words and the written tokens, each with and without the closing mark."""
    tree = example.tree
    surface = surface_view(tree) if example.context is None else tree
    views = []
    for view in (tree,) if surface.forms == tree.forms else (tree, surface):
        if view.heads and not view.chunks:
            view.chunks = tree_chunks(view)
        unclosed = view
        if len(view) > 1 and view.upos[-1] == "PUNCT" and view.heads[-1:] != [0]:
            unclosed = select_words(view, range(len(view) - 1))
            unclosed.chunks = view.chunks[:-1]
        views += [example._replace(tree=view), example._replace(tree=unclosed)]
    return views


def _choose(views: list[Example], rng: np.random.Generator) -> Example:
    surface = len(views) > 2 and rng.random() < _SURFACE_SHARE
    return views[2 * surface + (rng.random() < _UNCLOSED_SHARE)]


def _lone_verbs(examples: list[Example], rng: np.random.Generator) -> list[Example]:
    """One-word sentences such as نرفتند (they did not go), which treebanks hardly have."""
    lone = []
    for at in rng.integers(len(examples), size=int(_LONE_VERB_SHARE * len(examples))):
        tree = examples[at].tree
        if (
            examples[at].context is None
            and tree.heads
            and tree.upos[root := tree.heads.index(0)] == "VERB"
        ):
            verb = select_words(tree, [root])
            verb.chunks = tree_chunks(verb)
            lone.append(examples[at]._replace(tree=verb))
    return lone


def _shuffled_batches(
    examples: list[Example], words: int, rng: np.random.Generator
) -> Iterator[list[Example]]:
    for has_tree in (True, False):
        alike = [
            examples[at]
            for at in rng.permutation(len(examples))
            if bool(examples[at].tree.heads) == has_tree
        ]
        for batch in batches_by_length([len(example.tree) for example in alike], words):
            yield [alike[at] for at in batch]


class _Learner:
    """A model under training, with Adam's moving averages."""

    def __init__(
        self,
        examples: list[Example],
        views: list[list[Example]],
        settings: NetworkSettings,
        rng: np.random.Generator,
    ) -> None:
        trees = [view.tree for view in chain.from_iterable(views)]
        features = {form: word_features(form) for form in {f for t in trees for f in t.forms}}
        sightings: Counter[str] = Counter()
        for form, count in Counter(f for example in examples for f in example.tree.forms).items():
            sightings.update(dict.fromkeys(features[form], count))
        names = sorted(name for name, count in sightings.items() if count >= settings.min_count)
        tags = sorted({tag for tree in trees for tag in joint_tags(tree, settings.ezafe)})
        chunks = sorted({"B-VP"}.union(*(tree.chunks for tree in trees)))
        relations = sorted({"dep"}.union(*(tree.relations for tree in trees)) - {"root"})

        weights = initial_weights(settings.width, len(tags), len(chunks), len(relations), rng)
        conventions = max(example.convention for example in examples) + 1
        weights["conventions"] = np.zeros((conventions, settings.width), np.float32)
        weights["features"] = np.zeros((max(len(names), 1), settings.width), np.float32)
        if (context := examples[0].context) is not None:
            weights["context"] = np.zeros((context.shape[1], settings.width), np.float32)
        self._settings, self._rng = settings, rng
        self._moments = {
            name: np.zeros((2, *array.shape), np.float32) for name, array in weights.items()
        }
        numbers = _numbered(names)
        self._bags = {
            form: [numbers[name] for name in found if name in numbers]
            for form, found in features.items()
        }
        counts = Counter(form for tree in trees[::2] for form in tree.forms)
        words = sorted(form for form, count in counts.items() if count >= settings.min_count)
        bags = Bags.of([self._bags[word] for word in words])
        self.model = Model(weights, names, tags, chunks, relations, {}, words, bags)
        self._tags, self._chunks = _numbered(tags), _numbered(chunks)
        self._relations = _numbered(relations) | {"root": 0}

    def step(self, batch: list[Example], rate: float) -> float:
        """Learn from one batch, longest sentence first, and return its loss."""
        weights, settings = self.model.weights, self._settings
        trees = [example.tree for example in batch]
        layout = Layout.of(np.array([len(tree) for tree in trees]))
        bags = Bags.of([self._bags[form] for tree in trees for form in tree.forms])
        kept = self._rng.random(len(bags.features)) >= settings.feature_dropout
        owners = np.repeat(np.arange(len(bags.sizes)), bags.sizes)[kept]
        bags = Bags(bags.features[kept], np.bincount(owners, minlength=len(bags.sizes)))
        conventions = np.repeat([example.convention for example in batch], layout.lengths)
        boost = np.float32(1 / (1 - settings.feature_dropout))
        words = sum_bags(weights["features"], bags) * boost + weights["conventions"][conventions]

        trip = Pass(weights, layout, self._rng, settings.dropout)
        if "context" in weights:
            contexts = [e.context[: len(e.tree)] for e in batch if e.context is not None]
            words += trip.read_context(contexts)
        loss, d_words = trip.learn(words, self._gold(trees, layout), settings.gold_tags)
        gradients: Weights = trip.gradients
        gradients["conventions"] = sum_by(conventions, d_words, len(weights["conventions"]))
        seen, places = np.unique(bags.features, return_inverse=True)
        gradients["features"] = sum_by(places, d_words[owners], len(seen))
        for name, gradient in gradients.items():
            rows = seen if name == "features" else np.arange(len(weights[name]))
            size = weights[name][0].size
            _adam(
                weights[name].reshape(-1, size),
                self._moments[name].reshape(2, -1, size),
                rows,
                gradient.reshape(-1, size),
                np.float32(rate),
            )
        return loss

    def _gold(self, trees: list[Tree], layout: Layout) -> Labels:
        tags = [self._tags[tag] for tree in trees for tag in joint_tags(tree, self._settings.ezafe)]
        chunks = [self._chunks[chunk] for tree in trees if tree.heads for chunk in tree.chunks]
        relations = [self._relations[name] for tree in trees for name in tree.relations]
        heads = [
            start + (head - 1 if head else word)
            for start, tree in zip(layout.starts.tolist(), trees, strict=True)
            for word, head in enumerate(tree.heads)
        ]
        return Labels(*(np.array(labels, np.int64) for labels in (tags, chunks, heads, relations)))


def _numbered(names: list[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


@kernel
def _adam(
    weights: Floats, moments: Floats, rows: Indices, gradient: Floats, rate: np.float32
) -> None:
    """Update only `rows`, so that a step costs nothing for the features that it did not see."""
    one = np.float32(1)
    for at in range(len(rows)):
        weight, mean, square = weights[rows[at]], moments[0, rows[at]], moments[1, rows[at]]
        slope = gradient[at]
        for k in range(len(weight)):
            # The tiny terms keep the averages of idle weights from turning denormal and slow.
            mean[k] = _MOMENTUM * mean[k] + (one - _MOMENTUM) * slope[k] + _TINY * _TINY
            square[k] = _MEMORY * square[k] + (one - _MEMORY) * slope[k] * slope[k] + _TINY
            weight[k] -= rate * mean[k] / np.sqrt(square[k])
