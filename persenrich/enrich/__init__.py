"""Enrichment: from trees of formal text to weighted sentences that cover speech."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from persenrich.enrich.recipes import PaperRecipe, Recipe, SpeechRecipe, Variant

if TYPE_CHECKING:
    from persenrich.enrich.model import encode_variants, estimate_recipe
    from persenrich.enrich.pipeline import enrich, explain

__all__ = [
    "PaperRecipe",
    "Recipe",
    "SpeechRecipe",
    "Variant",
    "encode_variants",
    "enrich",
    "estimate_recipe",
    "explain",
]

_HOMES = {
    "encode_variants": "model",
    "estimate_recipe": "model",
    "enrich": "pipeline",
    "explain": "pipeline",
}


def __getattr__(name: str) -> Any:
    # Late, since every command reads the recipes and few need the rules.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
