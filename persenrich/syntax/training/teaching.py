"""Learning from several conventions, and from raw text that a teacher model has labelled."""

import logging
from random import Random
from typing import NamedTuple

import numpy as np

from asr.runtime.progress import track
from persenrich.syntax.models.builtin import BuiltinParser
from persenrich.syntax.models.lemmas import attested_analyses
from persenrich.syntax.models.model import FORMAL, INFORMAL, Model
from persenrich.syntax.training.encoder import Encoder
from persenrich.syntax.training.learning import Example, fit
from persenrich.syntax.training.register import fit_register
from persenrich.syntax.training.settings import TrainSettings
from persenrich.syntax.training.spoken import as_spoken
from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.conventions import surface_view
from persenrich.syntax.treebank.ezafe import fill_unmarked

_log = logging.getLogger(__name__)
_BLOCK_SENTENCES = 5000


class Lessons(NamedTuple):
    """What a model learns from. Each of the `others` has a convention of its own."""

    formal: list[Tree]
    informal: list[Tree]
    others: list[list[Tree]]
    text: list[list[str]]
    informal_text: list[list[str]]

    def examples(self) -> list[Example]:
        treebanks = [self.formal, self.informal, *self.others]
        return [Example(tree, n) for n, trees in enumerate(treebanks) for tree in trees]


class Teacher:
    """A larger model, which may read an encoder, and labels text in a given convention."""

    def __init__(self, examples: list[Example], settings: TrainSettings) -> None:
        self._encoder = Encoder(settings.encoder, settings.bfloat16) if settings.encoder else None
        examples = [e._replace(tree=surface_view(e.tree)) for e in examples]
        if self._encoder:
            vectors = self._encoder.vectors([example.tree.forms for example in examples])
            examples = [e._replace(context=v) for e, v in zip(examples, vectors, strict=True)]
        _log.info("training the teacher on %d sentences", len(examples))
        self._parser = BuiltinParser(fit(examples, settings.teacher))

    def label(self, sentences: list[list[str]], conventions: list[int]) -> dict[int, list[Tree]]:
        """The sentences' trees in each convention."""
        trees: dict[int, list[Tree]] = {convention: [] for convention in conventions}
        for start in track(range(0, len(sentences), _BLOCK_SENTENCES), "labelling blocks"):
            block = sentences[start : start + _BLOCK_SENTENCES]
            context = np.concatenate(self._encoder.vectors(block)) if self._encoder else None
            for convention in conventions:
                trees[convention] += self._parser.parse_as(block, convention, context)
        return trees


def train_model(lessons: Lessons, settings: TrainSettings) -> Model:
    examples = lessons.examples()
    taught: list[Example] = []
    if lessons.text or lessons.informal_text:
        taught = taught_examples(Teacher(examples, settings), lessons, settings.network.seed)
        own = [example for example in examples if example.convention in (FORMAL, INFORMAL)]
        examples = ([e for e in examples if e.tree.heads] + own) * settings.treebank_repeats
    _log.info("training on %d sentences", len(examples) + len(taught))
    model = fit(examples + taught, settings.network)
    if lessons.informal:
        formal = [tree.forms for tree in lessons.formal] + lessons.text
        informal = [view.forms for tree in lessons.informal for view in (tree, surface_view(tree))]
        model.weights |= fit_register(formal, informal, model.features)
    # The first source's lemma wins where conventions differ.
    sources = [lessons.formal, lessons.informal, *lessons.others, [e.tree for e in taught]]
    for trees in reversed(sources):
        model.analyses |= attested_analyses(trees)
    return model


def taught_examples(teacher: Teacher, lessons: Lessons, seed: int) -> list[Example]:
    """The texts and the treebanks that have only tags, with the teacher's trees.

    The informal convention is also taught on a spoken respelling of the formal text.
    """
    tagged = [surface_view(tree) for trees in lessons.others for tree in trees if not tree.heads]
    guesses = teacher.label([tree.forms for tree in tagged], [FORMAL])[FORMAL]
    for guess, tree in zip(guesses, tagged, strict=True):
        guess.ezafe = fill_unmarked(tree.forms, tree.ezafe, guess.ezafe)
    text = teacher.label(lessons.text, [FORMAL, INFORMAL] if lessons.informal else [FORMAL])
    rng = Random(seed)
    informal = [as_spoken(tree, rng) for tree in text.get(INFORMAL, [])]
    informal += teacher.label(lessons.informal_text, [INFORMAL])[INFORMAL]
    examples = [Example(tree, FORMAL) for tree in guesses + text[FORMAL]]
    return examples + [Example(tree, INFORMAL) for tree in informal]
