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
from persenrich.experiment.shares import own_share
from persenrich.experiment.stages import stores_files
from persenrich.experiment.workspace import Workspace

MODEL_FILE = "model.npz"

_DOMAIN_LIKENESS, _MIX_LIKENESS = 0.75, 0.5
_LEAST_MAIN_SHARE = 0.25

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    """One model of a mixture."""

    name: str = field(compare=False)
    source: Sentences | Path
    recipe: Recipe | None = None  # that made the sentences
    plain: Sentences | None = (
        None  # the same text as it was written, if it is to set its own weight
    )
    is_domain: bool = False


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
        raise InputError("a finished model has no counts; prune it with max_ngrams= instead")
    if not others:
        return _estimate_part(space, main, blueprint)
    unlimited = replace(blueprint, max_ngrams=None, max_words=None)
    whole = replace(unlimited, min_counts=())
    models = [
        _estimate_part(space, p, whole if p.is_domain else unlimited) for p in blueprint.parts
    ]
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
    texts = [p.source for p in blueprint.parts if p.is_domain and isinstance(p.source, Sentences)]
    return lm.prune(
        model,
        blueprint.max_ngrams,
        max_words=blueprint.max_words,
        keep_words=(word for text in texts for shard in text.load() for word in shard.words),
        memory=space.memory,
    )


def _weights(models: list[lm.NgramModel], blueprint: Blueprint) -> list[float]:
    """Those given; else fitted on dev; else each text's own, and an equal share for a model."""
    if blueprint.dev:
        weights, how = lm.fit_weights(models, blueprint.dev), "fitted on dev"
    else:
        given = list(blueprint.mix_weights)
        own = [_share(models, part) for part in blueprint.parts[1 + len(given) :]]
        room = (1 - sum(given)) * (1 - _LEAST_MAIN_SHARE)
        shares = given + [share * min(1, room / sum(own)) for share in own]
        weights, how = [1 - sum(shares), *shares], "(dev=FILE would fit them)"
    named = (f"{w:.3f} for {part.name}" for w, part in zip(weights, blueprint.parts, strict=True))
    _log.info("mixture weights %s: %s", how, ", ".join(named))
    return weights


def _share(models: list[lm.NgramModel], part: Part) -> float:
    if part.plain is None:
        return 1 / len(models)
    likeness = _DOMAIN_LIKENESS if part.is_domain else _MIX_LIKENESS
    return own_share(models[0], part.plain.lines(), likeness)
