"""`lm=paper`: the enrichment algorithm of Motavallian and Komeily (2023).

Blocks keep their inner order, which is what the paper's word-order criteria 1 to 9 and 12 ask.
Conjunctions, question particles and dependent clauses stay put (13 to 15, 20, 21), and auxiliaries
and predicates stay with their verb (16, 17, 22). The rest (10, 11, 23, 24) is what permutes.
"""

from collections.abc import Iterator
from itertools import permutations
from math import factorial
from random import Random

from persenrich.enrich.clauses import Block, Clause, Sentence, split_by_tags
from persenrich.enrich.recipes import PaperRecipe, Variant
from persenrich.enrich.reorder import is_separable
from persenrich.enrich.valency import Entry

Valency = dict[str, list[Entry]]


def paper_variants(
    sentence: Sentence, recipe: PaperRecipe, valency: Valency, random: Random, source: int
) -> Iterator[list[Variant]]:
    """Each clause and each of its permutations, every one counted once."""
    for clause in sentence.clauses(split_by_tags):
        original = clause.text()
        variants = [Variant(original, 1.0, (), source)]
        if recipe.permute and _passes_filters(clause, recipe) and _apply_valency(clause, valency):
            texts = dict.fromkeys(_permuted(clause, recipe.max_variants, random))
            texts.pop(original, None)
            variants += [Variant(text, 1.0, ("permute",), source) for text in texts]
        yield variants[: recipe.max_variants]


def _passes_filters(clause: Clause, recipe: PaperRecipe) -> bool:
    return (
        clause.verb is not None
        and not (recipe.skip_punctuated and clause.is_punctuated)
        and len(clause.text().split()) >= recipe.min_words
        and (clause.is_tiled or not recipe.skip_misparsed)
    )


def _apply_valency(clause: Clause, valency: Valency) -> bool:
    """Freeze the listed parts of a compound verb, and tell whether the clause fits a frame."""
    form = clause.known_form
    if not form or form.verb.lemma not in valency:
        return True
    left = [word.text for block in clause.before for word in block.words]
    left += [word.text for word in clause.predicate]
    entries = [
        e for e in valency[form.verb.lemma] if tuple(left[len(left) - len(e.fixed) :]) == e.fixed
    ]
    longest = max((len(entry.fixed) for entry in entries), default=0)
    if not entries or longest < len(clause.predicate):
        return True  # A compound that the lexicon lacks.
    while len(clause.predicate) < longest:
        clause.predicate = clause.before.pop().words + clause.predicate
    blocks = clause.before + clause.after
    has_object = any(block.role.endswith("object") for block in blocks)
    prepositions = {block.words[0].text for block in blocks}
    return any(e.fits(has_object, prepositions) for e in entries if len(e.fixed) == longest)


def _permuted(clause: Clause, limit: int, random: Random) -> Iterator[str]:
    assert clause.verb
    blocks = clause.before.copy()
    if len(clause.predicate) == 1 and is_separable(clause.predicate[0], clause.verb):
        blocks.append(Block("element", clause.predicate, 0))
        clause.predicate = ()
    places = [at for at, block in enumerate(blocks) if block.role not in ("fixed", "modal")]
    movable = [blocks[at] for at in places]
    if factorial(min(len(places), 10)) <= limit:
        orders = map(list, permutations(movable))
    else:
        orders = map(random.sample, [movable] * limit, [len(movable)] * limit)
    for order in orders:
        for at, block in zip(places, order, strict=True):
            blocks[at] = block
        clause.before = blocks
        yield clause.text()
