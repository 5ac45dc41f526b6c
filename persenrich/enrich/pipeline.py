"""Trees in, weighted variants out, by either recipe."""

from collections.abc import Iterable, Iterator
from random import Random

from persenrich.enrich.clauses import Sentence, split_by_tags, split_by_tree
from persenrich.enrich.paper import paper_variants
from persenrich.enrich.recipes import PaperRecipe, Recipe, SpeechRecipe, Variant
from persenrich.enrich.speech import speech_variants
from persenrich.enrich.tables import read_tables, using
from persenrich.enrich.valency import read_valency
from persenrich.syntax import Tree
from persenrich.syntax.treebank.conventions import reconcile, surface_view
from persenrich.syntax.treebank.dadegan import is_dadegan


def enrich(trees: Iterable[Tree], recipe: Recipe, seed: int = 0) -> Iterator[list[Variant]]:
    """The variants of each training sentence, the original first.

    They depend on the tree and the seed alone, so any sharding gives the same corpus.
    """
    recipe = recipe.for_corpus(0)
    valency = (
        read_valency(recipe.valency) if isinstance(recipe, PaperRecipe) and recipe.valency else {}
    )
    tables = read_tables(recipe.tables if isinstance(recipe, SpeechRecipe) else None)
    for source, tree in enumerate(trees):
        with using(tables):
            sentence = _sentence(tree)
            if not any(word.text for word in sentence.words):
                continue
            random = Random(f"{seed} {' '.join(tree.forms)}")
            if isinstance(recipe, PaperRecipe):
                made = list(paper_variants(sentence, recipe, valency, random, source))
            else:
                made = [speech_variants(sentence, recipe, random, source)]
        yield from made


def explain(tree: Tree, recipe: Recipe, seed: int = 0) -> str:
    """One sentence's tree, its clauses' blocks, and each variant with its weight and rules."""
    lines = ["Tree"]
    ezafe = tree.ezafe or [False] * len(tree)
    for at, form in enumerate(tree.forms):
        tag = tree.upos[at] + "+Ezafe" * ezafe[at]
        lines.append(
            f"  {at + 1:>3}  {tag:<12} {tree.relations[at]:<13} {tree.heads[at]:>3}  {form}"
        )
    split = split_by_tags if isinstance(recipe, PaperRecipe) else split_by_tree
    with using(read_tables(recipe.tables if isinstance(recipe, SpeechRecipe) else None)):
        clauses = _sentence(tree).clauses(split)
    for number, clause in enumerate(clauses, 1):
        lines.append(f"Blocks of clause {number}")
        verb = (*clause.predicate, clause.verb) if clause.verb else ()
        parts = [("opener", clause.opener), *(block[:2] for block in clause.before), ("verb", verb)]
        for role, words in parts + [block[:2] for block in clause.after]:
            if words:
                lines.append(f"  {role:<14} {' '.join(word.text for word in words)}")
    lines.append("Variants")
    for variants in enrich([tree], recipe, seed):
        for text, weight, rules, _ in variants:
            said = text.replace("\n", " / ")
            lines += [f"  {weight:.3f}  {said}", f"         {', '.join(rules) or 'original'}"]
    return "\n".join(lines)


def _sentence(tree: Tree) -> Sentence:
    if is_dadegan(tree):
        tree = reconcile(tree)
    return Sentence(surface_view(tree) if tree.multiwords else tree)
