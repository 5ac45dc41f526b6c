"""The model stage: from sentences and other people's models to one n-gram model."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path

from asr import lm
from asr.errors import InputError
from persenrich import enrich
from persenrich.enrich import Recipe
from persenrich.experiment.model_files import in_persian_letters, is_arabic
from persenrich.experiment.sentences import Sentences
from persenrich.experiment.stages import stores_files
from persenrich.experiment.workspace import Workspace

MODEL_FILE = "model.npz"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    """One model of a mixture."""

    name: str = field(compare=False)
    source: Sentences | Path
    recipe: Recipe | None = None  # that made the sentences


@dataclass(frozen=True)
class Blueprint:
    """All that decides a model. The limits and weights are as in `LmSettings`."""

    parts: list[Part]
    order: int
    min_counts: tuple[float, ...]
    max_ngrams: int | None
    max_words: int | None
    mix_weights: tuple[float, ...]
    dev: list[str]
    is_as_given: bool  # Then a mixture that is all in Arabic letters stays so.

    @property
    def given_file(self) -> Path | None:
        """The file that is the model already, if there is one."""
        source = self.parts[0].source
        is_changed = self.parts[1:] or self.min_counts or self.max_ngrams or self.max_words
        return source if isinstance(source, Path) and not is_changed else None


@stores_files("models")
def store_model(folder: Path, space: Workspace, blueprint: Blueprint) -> None:
    lm.write_model(estimate_model(space, blueprint), folder / MODEL_FILE)


def estimate_model(space: Workspace, blueprint: Blueprint) -> lm.NgramModel:
    main, *others = blueprint.parts
    if isinstance(main.source, Path) and blueprint.min_counts:
        raise InputError("lm=external has no counts; prune it with max_ngrams= instead")
    if not others:
        return _estimate_part(space, main, blueprint)
    unlimited = replace(blueprint, max_ngrams=None, max_words=None)
    models = [_estimate_part(space, part, unlimited) for part in blueprint.parts]
    if not (blueprint.is_as_given and all(is_arabic(each.words) for each in models)):
        models = list(map(in_persian_letters, models))
    mixture = lm.mix(models, _weights(models, blueprint), memory=space.memory)
    return _pruned(space, mixture, blueprint)


def _estimate_part(space: Workspace, part: Part, blueprint: Blueprint) -> lm.NgramModel:
    if isinstance(part.source, Path):
        return _pruned(space, lm.read_model(part.source, memory=space.memory), blueprint)
    return enrich.estimate_recipe(
        part.source.load,
        blueprint.order,
        part.recipe,
        memory=space.memory,
        executor=space.executor,
        min_counts=blueprint.min_counts,
        max_ngrams=blueprint.max_ngrams,
        max_words=blueprint.max_words,
    )


def _pruned(space: Workspace, model: lm.NgramModel, blueprint: Blueprint) -> lm.NgramModel:
    if blueprint.max_ngrams is None and blueprint.max_words is None:
        return model
    return lm.prune(model, blueprint.max_ngrams, max_words=blueprint.max_words, memory=space.memory)


def _weights(models: list[lm.NgramModel], blueprint: Blueprint) -> list[float]:
    if given := blueprint.mix_weights:
        return [1 - sum(given), *given]
    if not blueprint.dev:
        _log.info("mixing with equal weights; dev=FILE would fit them")
        return [1 / len(models)] * len(models)
    weights = lm.fit_weights(models, blueprint.dev)
    shares = (f"{w:.3f} for {part.name}" for w, part in zip(weights, blueprint.parts, strict=True))
    _log.info("mixture weights fitted on dev: %s", ", ".join(shares))
    return weights
