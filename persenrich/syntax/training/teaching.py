"""Learning from several conventions, and from raw text that a teacher model has labelled."""

import logging

from asr.runtime.progress import track
from persenrich.syntax.models.builtin import BuiltinParser
from persenrich.syntax.models.lemmas import attested_analyses
from persenrich.syntax.models.model import Model
from persenrich.syntax.training.encoder import Encoder
from persenrich.syntax.training.learning import Example, fit
from persenrich.syntax.training.settings import TrainSettings
from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.conventions import surface_view
from persenrich.syntax.treebank.ezafe import fill_unmarked

_log = logging.getLogger(__name__)
_BLOCK_SENTENCES = 5000


def train_model(
    main: list[list[Tree]], others: list[list[Tree]], text: list[list[str]], settings: TrainSettings
) -> Model:
    """The `main` treebanks share the convention that the model parses in; `others` keep theirs."""
    examples = [Example(tree) for trees in main for tree in trees]
    examples += [Example(tree, n) for n, trees in enumerate(others, 1) for tree in trees]
    taught: list[Tree] = []
    if text:
        tagged = [surface_view(example.tree) for example in examples if not example.tree.heads]
        encoder = Encoder(settings.encoder) if settings.encoder else None
        teacher = train_teacher([*main, *others], encoder, settings)
        taught = label_text(teacher, encoder, [tree.forms for tree in tagged] + text)
        for guess, tree in zip(taught, tagged, strict=False):
            guess.ezafe = fill_unmarked(tree.forms, tree.ezafe, guess.ezafe)
        examples = [e for e in examples if e.tree.heads] + list(map(Example, main[0]))
        examples = examples * settings.treebank_repeats + list(map(Example, taught))
    _log.info("training on %d sentences", len(examples))
    model = fit(examples, settings.network)
    # The first treebank's lemma wins where conventions differ.
    for trees in reversed([*main, *others, taught]):
        model.analyses |= attested_analyses(trees)
    return model


def train_teacher(
    treebanks: list[list[Tree]], encoder: Encoder | None, settings: TrainSettings
) -> BuiltinParser:
    """Each treebank is a convention of its own here, so the teacher labels purely in the first."""
    examples = [Example(surface_view(t), n) for n, trees in enumerate(treebanks) for t in trees]
    if encoder:
        vectors = encoder.vectors([example.tree.forms for example in examples])
        examples = [e._replace(context=v) for e, v in zip(examples, vectors, strict=True)]
    _log.info("training the teacher on %d sentences", len(examples))
    first = [example for example in examples if not example.convention]
    return BuiltinParser(fit(examples + first, settings.teacher))


def label_text(
    teacher: BuiltinParser, encoder: Encoder | None, sentences: list[list[str]]
) -> list[Tree]:
    if encoder is None:
        return teacher.parse(sentences)
    trees = []
    for start in track(range(0, len(sentences), _BLOCK_SENTENCES), "labelling blocks"):
        block = sentences[start : start + _BLOCK_SENTENCES]
        trees += teacher.parse_in_context(block, encoder.vectors(block))
    return trees
