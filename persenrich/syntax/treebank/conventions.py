"""Bringing treebanks to PerDT's UD labels, and to the tokens that raw text has."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain

from persenrich.syntax.tree import Tree
from persenrich.syntax.treebank.dadegan import to_universal
from persenrich.text import spell

# Seraji's and iPerUDT's relations that PerDT names otherwise or does without.
_RELATIONS = {
    "nmod:poss": "nmod",
    "acl:relcl": "acl",
    "aux:pass": "aux",
    "det:predet": "det",
    "cc:preconj": "cc",
    "compound:prt": "compound:lvc",
    "compound:redup": "compound",
    "compound:svc": "compound",
    "discourse:top/foc": "dep",
    "flat": "flat:name",
}
# (word, their tag): PerDT's tag
_TAGS = {
    **{(word, "PART"): "ADP" for word in ("را", "رو", "و", "ر")},
    **{(word, tag): "ADV" for word in ("هم", "م", "نیز", "نه") for tag in ("PART", "SCONJ")},
    ("همچنین", "SCONJ"): "ADV",
}


def reconcile(tree: Tree) -> Tree:
    """The tree in PerDT's UD labels. Heads stay, so its own treebank can still score it."""
    tree = to_universal(tree)
    return replace(
        tree,
        lemmas=[lemma.strip("#").partition("#")[0] or lemma for lemma in tree.lemmas],
        upos=[_TAGS.get(pair, pair[1]) for pair in zip(tree.forms, tree.upos, strict=False)],
        relations=[_RELATIONS.get(relation, relation) for relation in tree.relations],
    )


def surface_view(tree: Tree) -> Tree:
    """The tree over tokens as `tokenize` gives them: a word and its clitics are one node."""
    if " " in "".join(tree.forms) and tree.heads and not tree.multiwords:
        tree = _split_spaced(tree)
    spans = {span.first - 1: (span.last, span.form) for span in tree.multiwords}
    groups: list[range] = []
    forms: list[str] = []
    word = 0
    while word < len(tree):
        end, form = spans.get(word, (word + 1, tree.forms[word]))
        if groups and tree.relations and tree.relations[word] == "goeswith":
            word, form = groups.pop().start, forms.pop() + form
        groups.append(range(word, end))
        forms.append(form)
        word = end
    tops = [min(group, key=lambda word: _depth(tree, word)) for group in groups]
    merged = select_words(tree, tops, groups)
    merged.forms = [spell(form) or form for form in forms]
    merged.ezafe = [tree.ezafe[group[-1]] for group in groups] if tree.ezafe else []
    return merged


def _split_spaced(tree: Tree) -> Tree:
    """PerDT's original files keep a verb with its auxiliaries in one cell: رفته بود (had gone)."""
    parts = [form.split() or [form] for form in tree.forms]
    starts = [0, *accumulate(map(len, parts))]
    # The future's auxiliary comes first: خواهد رفت (will go).
    mains = [
        start + (len(words) > 1 and words[0].removeprefix("ن").startswith("خواه"))
        for start, words in zip(starts, parts, strict=False)
    ]
    owners = [word for word, words in enumerate(parts) for _ in words]
    split = select_words(tree, owners)
    split.forms = list(chain.from_iterable(parts))
    for at, word in enumerate(owners):
        head = tree.heads[word] if at == mains[word] else word + 1
        split.heads[at] = mains[head - 1] + 1 if head else 0
        if at != mains[word]:
            is_verb = tree.upos[word] == "VERB"
            split.upos[at], split.relations[at] = ("AUX", "aux") if is_verb else ("X", "flat:name")
        if tree.ezafe:
            split.ezafe[at] &= at + 1 == starts[word + 1]
        if tree.lemmas and at != mains[word]:
            split.lemmas[at] = split.forms[at]
    return split


def _depth(tree: Tree, word: int) -> int:
    depth = 0
    while tree.heads and tree.heads[word]:
        word, depth = tree.heads[word] - 1, depth + 1
    return depth


def select_words(tree: Tree, kept: Sequence[int], groups: Sequence[range] = ()) -> Tree:
    """The tree over the `kept` words, each standing for its group if there are `groups`.

    A word whose head is gone hangs on that word's head.
    """
    places = {word + 1: place for place, word in enumerate(kept, 1)} | {0: 0}
    places |= {word + 1: place for place, group in enumerate(groups, 1) for word in group}
    heads = []
    for word in kept if tree.heads else ():
        head = tree.heads[word]
        while head not in places:
            head = tree.heads[head - 1]
        heads.append(places[head])
    selected = Tree([], heads=heads)
    for column in ("forms", "lemmas", "upos", "feats", "relations", "ezafe"):
        if values := getattr(tree, column):
            setattr(selected, column, [values[word] for word in kept])
    return selected
