"""The paper's rules for turning a dependency tree into chunks."""

from collections.abc import Iterator, Sequence

from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.dadegan import to_universal

OUTSIDE = "O"

_OUTSIDERS = frozenset(("PUNCT", "CCONJ", "SCONJ", "PART", "SYM"))
_VERBAL = frozenset(("VERB", "AUX"))
_PHRASES = {"VERB": "VP", "AUX": "VP", "ADJ": "ADJP", "ADV": "ADVP", "ADP": "PP"}
_EZAFE_DEPENDENTS = frozenset(("nmod", "amod"))
_WORD_PARTS = frozenset(("flat", "fixed", "goeswith", "compound"))
_PAIRED_MARKS = frozenset("«»\"'-")


def tree_chunks(tree: Tree) -> list[str]:
    """IOB2 chunk tags for a tree with UD labels or PerDT's original ones.

    Each word starts as its own chunk, and a dependent that `_joins` its head shares its chunk as
    far as there is no gap. An adposition is a chunk alone, as in the authors' implementation;
    `join_adpositions` gives the wider PP that their prose describes.
    """
    tree = to_universal(tree)
    children, relations = tree.children(), tree.universal_relations()
    tops = list(range(len(tree)))
    order = [word for word, head in enumerate(tree.heads) if not head]
    for head in order:
        for word in children[head]:
            if _joins(tree, relations, children, word, tops[head] != head):
                tops[word] = tops[head]
            order.append(word)
    # Punctuation inside a phrase does not break it: میوه‌های سرخ، زرد و سبز
    for word in range(1, len(tree) - 1):
        inside = tops[word - 1] == tops[word + 1] and tree.upos[tops[word - 1]] not in _VERBAL
        if inside and (tree.forms[word] in _PAIRED_MARKS or relations[word + 1] == "conj"):
            tops[word] = tops[word - 1]

    tags = [OUTSIDE] * len(tree)
    for start, end in _runs(tops):
        words = [word for word in range(start, end) if not _stays_outside(tree, word)]
        if words:
            first, last = words[0], words[-1]
            top = next((word for word in words if not first < tree.heads[word] <= last + 1), first)
            phrase = _phrase(tree, top)
            tags[first : last + 1] = [f"B-{phrase}", *[f"I-{phrase}"] * (last - first)]
    return tags


def _stays_outside(tree: Tree, word: int) -> bool:
    return tree.upos[word] in _OUTSIDERS and not tree.relations[word].startswith(("case", "comp"))


def _runs(tops: list[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for end in range(1, len(tops) + 1):
        if end == len(tops) or tops[end] != tops[start]:
            yield start, end
            start = end


def _joins(
    tree: Tree, relations: list[str], children: list[list[int]], word: int, head_joined: bool
) -> bool:
    head, relation = tree.heads[word] - 1, relations[word]
    own = {relations[child] for child in children[word]}
    if tree.upos[head] in _VERBAL:
        # حرف زد (spoke), خواهد رفت (will go), داده شد (was given); not حرف بدی زد
        is_participle = relation == "xcomp" and tree.upos[word] == "VERB" and word + 1 == head
        return relation == "aux" or is_participle or (relation in _WORD_PARTS and not own)
    if relation in _WORD_PARTS:
        return True
    if relation == "cc":
        return head_joined and relations[head] == "conj"
    if tree.upos[word] in _VERBAL | _OUTSIDERS or own & {"case", "cop", "mark"}:
        return False
    if relation == "conj":
        # کتاب علی و رضا (the book of Ali and Reza), پدر و مادر او (his father and mother)
        siblings = {relations[child] for child in children[head] if child > word}
        return head_joined or bool(siblings & _EZAFE_DEPENDENTS)
    if relation == "advmod":  # بسیار خوب (very good)
        return word + 1 == head
    if relation == "obl":  # عزادار ماتم (mourning the loss)
        return word > head and tree.relations[word] == "obl:arg"
    return relation in _EZAFE_DEPENDENTS or relation in ("det", "nummod")


def _phrase(tree: Tree, top: int) -> str:
    upos = tree.upos[top]
    if tree.relations[top] == "case" and 0 < tree.heads[top] <= top:
        return "POSTP"
    if upos == "INTJ":  # A pseudo-sentence, such as کاش (if only).
        is_predicate = tree.relations[top] in ("root", "conj", "ccomp", "advcl", "acl")
        return "VP" if is_predicate else "ADVP"
    return "ADVP" if tree.relations[top] == "advmod" else _PHRASES.get(upos, "NP")


def chunk_spans(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """The start, end and kind of each chunk. A stray I- tag starts one, as in conlleval."""
    spans: list[tuple[int, int, str]] = []
    for word, tag in enumerate(tags):
        if tag.startswith("I-") and spans and spans[-1][1:] == (word, tag[2:]):
            spans[-1] = (spans[-1][0], word + 1, tag[2:])
        elif tag != OUTSIDE:
            spans.append((word, word + 1, tag[2:]))
    return spans


def join_adpositions(tags: Sequence[str]) -> list[str]:
    """Make one PP of an adposition and the phrase that it governs: [به مدرسه]، [کتاب را]."""
    joined, before = list(tags), (0, 0, "")
    for start, end, kind in chunk_spans(tags):
        governs = before[2] == "PP" and kind != "VP"
        if before[1] == start and (governs or (kind == "POSTP" and before[2] not in ("", "VP"))):
            start = before[0]
            joined[start:end] = ["B-PP"] + ["I-PP"] * (end - start - 1)
            kind = "PP" if kind == "PP" else "NP"
        elif kind == "POSTP":
            joined[start:end] = ["B-PP"] + ["I-PP"] * (end - start - 1)
        before = (start, end, kind)
    return joined
