"""Enrichment: from trees of formal text to weighted sentences that cover speech."""

from typing import TYPE_CHECKING

from asr.runtime.lazy import late_exports
from persenrich.enrich.recipes import PaperRecipe, Recipe, SpeechRecipe, Variant

if TYPE_CHECKING:
    from persenrich.enrich.latin import readings, unspellable
    from persenrich.enrich.model import encode_variants, estimate_recipe
    from persenrich.enrich.pipeline import enrich, explain
    from persenrich.enrich.tables import read_tables

__all__ = [
    "PaperRecipe",
    "Recipe",
    "SpeechRecipe",
    "Variant",
    "encode_variants",
    "enrich",
    "estimate_recipe",
    "explain",
    "read_tables",
    "readings",
    "unspellable",
]

# Late, since every command reads the recipes and few need the rules.
__getattr__ = late_exports(
    __name__,
    encode_variants="model",
    estimate_recipe="model",
    enrich="pipeline",
    explain="pipeline",
    read_tables="tables",
    readings="latin",
    unspellable="latin",
)
