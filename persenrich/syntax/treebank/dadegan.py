"""From PerDT's original (Dadegan) labels, where function words are heads, to UD's."""

from dataclasses import replace

from persenrich.syntax.tree import UNSET, Tree

_UPOS = {
    "N": "NOUN", "V": "VERB", "ADJ": "ADJ", "ADV": "ADV", "PR": "PRON", "PREP": "ADP",
    "POSTP": "ADP", "CONJ": "CCONJ", "SUBR": "SCONJ", "PUNC": "PUNCT", "PREM": "DET",
    "PRENUM": "NUM", "POSNUM": "ADJ", "IDEN": "PROPN", "ADR": "INTJ", "PSUS": "INTJ",
    "PART": "PART",
}  # fmt: skip
_RELATIONS = {
    label: relation
    for relation, labels in {
        "nsubj": "SBJ",
        "obj": "OBJ",
        "iobj": "OBJ2",
        "obl:arg": "VPP NEZ AJPP",
        "obl": "ADVC COMPPP",
        "compound:lvc": "NVE ENC VPRT LVP NE NPRT",
        "xcomp": "MOS TAM",
        "aux": "PROG",
        "ccomp": "VCL ACL PRD",
        "advcl": "AJUCL PARCL",
        "acl": "NCL",
        "advmod": "ADV ADJADV APREMOD APOSTMOD",
        "nmod": "MOZ NPP NADV MESU",
        "amod": "NPOSTMOD NPREMOD",
        "appos": "APP",
        "conj": "VCONJ NCONJ AJCONJ AVCONJ PCONJ",
        "mark": "PART",
        "punct": "PUNC",
        "dep": "PREDEP POSDEP",
        "root": "ROOT",
    }.items()
    for label in labels.split()
}
# What each function word becomes, and the labels of the dependent that takes its place.
_FUNCTION_WORDS = {
    "PREP": ("case", ("POSDEP",)),
    "POSTP": ("case", ("PREDEP",)),
    "SUBR": ("mark", ("PRD", "POSDEP")),
    "CONJ": ("cc", ("POSDEP", "PREDEP")),
}
_COPULAS = frozenset(("است", "باش"))
_FEATURES = {
    "number=SING": "Number=Sing",
    "number=PLUR": "Number=Plur",
    **{f"person={person}": f"Person={person}" for person in "123"},
}


def is_dadegan(tree: Tree) -> bool:
    return (
        bool(tree.heads and tree.upos)
        and (
            all(label in _RELATIONS for label in tree.relations)
            if len(tree) < 3
            else 2 * sum(label in _RELATIONS for label in tree.relations) > len(tree)
        )
        and bool(tree.relations)
    )


def to_universal(tree: Tree) -> Tree:
    """The tree with UD heads, tags and relations. One that has them is returned as it is."""
    if not is_dadegan(tree):
        return tree
    lemmas = tree.lemmas or tree.forms
    result = replace(
        tree,
        lemmas=[lemma.strip("#").rsplit("#", 1)[0].replace("#", "") or lemma for lemma in lemmas],
        upos=[_UPOS.get(tag, "X") for tag in tree.upos],
        xpos=tree.xpos or list(tree.upos),
        feats=list(map(_universal_features, tree.feats)),
        heads=list(tree.heads),
        relations=list(tree.relations),
    )
    for word, tag in enumerate(tree.upos):
        if tag in _FUNCTION_WORDS:
            _demote(result, word, *_FUNCTION_WORDS[tag])
    _head_verb_conjuncts_first(result)
    for word, lemma in enumerate(lemmas):
        is_copula = tree.upos[word] == "V" and lemma.rpartition("#")[2] in _COPULAS
        if is_copula and _demote(result, word, "cop", ("MOS",)):
            result.upos[word] = "AUX"
    result.relations = [_universal_relation(result, word) for word in range(len(tree))]
    return result


def _demote(tree: Tree, word: int, relation: str, complements: tuple[str, ...]) -> bool:
    """Give a function word's place, and its other dependents, to its complement."""
    children = [child for child, head in enumerate(tree.heads) if head == word + 1]
    heirs = [child for label in complements for child in children if tree.relations[child] == label]
    if not heirs:
        if relation != "cop" and tree.relations[word] in ("PREDEP", "POSDEP"):
            tree.relations[word] = relation
        return False
    heir = heirs[0]
    tree.heads[heir], tree.relations[heir] = tree.heads[word], tree.relations[word]
    for child in [*children, word]:
        if child != heir:
            tree.heads[child] = heir + 1
    tree.relations[word] = relation
    return True


def _head_verb_conjuncts_first(tree: Tree) -> None:
    """Dadegan hangs a clause on the next one; UD hangs the later one, and its و, on the first."""
    for word in reversed(range(len(tree))):
        later = tree.heads[word] - 1
        if tree.relations[word] == "VCONJ" and later > word:
            tree.heads[word], tree.relations[word] = tree.heads[later], tree.relations[later]
            tree.heads[later], tree.relations[later] = word + 1, "conj"
            for child in range(word + 1, len(tree)):
                if tree.heads[child] == word + 1 and tree.relations[child] == "cc":
                    tree.heads[child] = later + 1
                elif tree.heads[child] == later + 1 and tree.relations[child] == "conj":
                    tree.heads[child] = word + 1


def _universal_relation(tree: Tree, word: int) -> str:
    label, upos = tree.relations[word], tree.upos[word]
    if not tree.heads[word]:
        return "root"
    if label == "NPREMOD":
        return {"DET": "det", "NUM": "nummod"}.get(upos, "amod")
    if label in ("ADV", "APOSTMOD") and upos in ("NOUN", "PROPN", "PRON", "NUM"):
        return "obl"
    if label == "NPP" and tree.relations[tree.heads[word] - 1] in ("NVE", "ENC"):
        return "obl:arg"
    if label in ("PREDEP", "POSDEP") and upos == "PROPN":
        return "flat:name"
    return label if label.islower() else _RELATIONS.get(label, "dep")


def _universal_features(cell: str) -> str:
    return (
        "|".join(sorted(_FEATURES[item] for item in cell.split("|") if item in _FEATURES)) or UNSET
    )
