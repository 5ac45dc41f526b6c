"""A tree of written Persian respelled as people type speech, to learn informal text from.

Words keep their heads, so a label made for the written sentence holds for the spoken one.
"""

from random import Random

from persenrich.syntax.tree import Multiword, Tree
from persenrich.syntax.treebank.conventions import select_words
from persenrich.text import ZWNJ, spell
from persenrich.text.nouns import SPOKEN_CLITICS, WRITTEN_CLITICS, analyze_nominal
from persenrich.text.verbs import analyze_verb, conjugate_spoken

_SPOKEN_SENTENCES = 0.7  # The rest keep their spelling, as many blog sentences do.
_SPOKEN_WORDS, _CLITICS, _SPACED, _DROPPED, _POSTPOSED = 0.85, 0.6, 0.15, 0.3, 0.15

# (written word, its tag): how it is said
_WORDS = {
    (written, tag): spoken.split("/")
    for tags, pairs in {
        "ADP": "را=رو در=تو/توی برای=برا/واسه/برای روی=رو/روی",
        "PRON DET": "آن=اون او=اون آنها=اونا آنان=اونا اینها=اینا همان=همون کدام=کدوم",
        "PRON DET ADV ADJ NOUN": "چه=چی/چه دیگر=دیگه آنجا=اونجا چگونه=چطور/چجوری بسیار=خیلی نیز=هم",
        "NUM": "یک=یه",
        "SCONJ CCONJ ADV": "اگر=اگه مگر=مگه اما=ولی زیرا=چون",
    }.items()
    for tag in tags.split()
    for written, spoken in (pair.split("=") for pair in pairs.split())
}
_PRONOUNS = {"من": 0, "تو": 1, "او": 2, "وی": 2, "آن": 2, "ما": 3, "شما": 4, "آنها": 5, "آنان": 5}
_COPULAS = {"است": "ه", "هستم": "م", "هستی": "ی", "هستیم": "یم", "هستید": "ین", "هستند": "ن"}
_CLITIC_HOSTS = ("به", "از", "برای", "با", "روی")
_FUTURE = ("خواه", "نخواه")  # Speech has no form of this auxiliary.
_VOWELS = ("ا", "و", "ه")


def as_spoken(tree: Tree, rng: Random) -> Tree:
    """The same sentence, with its clitics as words of a multiword token, as treebanks have them."""
    speaks = rng.random() < _SPOKEN_SENTENCES
    tree = select_words(tree, _said_order(tree, rng) if speaks else range(len(tree)))
    tree.lemmas, tree.feats = [], []
    joined: list[int] = []  # the words that lean on the one before
    for at in range(len(tree)) if speaks else ():
        if at - 1 not in joined and (clitic := _clitic(tree, at)) and rng.random() < _CLITICS:
            tree.forms[at], tree.ezafe[at - 1] = clitic, False
            joined.append(at)
        elif rng.random() < _SPOKEN_WORDS:
            tree.forms[at] = _said(tree.forms[at], tree.upos[at], rng)
    return _split_words(tree, joined, rng)


def _said_order(tree: Tree, rng: Random) -> list[int]:
    """Some commas and که go, and a phrase may follow its verb: رفتم به بازار 'I went to market'."""
    children = tree.children()
    order = list(range(len(tree)))
    for at, relation in enumerate(tree.universal_relations()):
        verb = tree.heads[at] - 1
        if relation == "obl" and at < verb and rng.random() < _POSTPOSED:
            phrase = [at]
            for word in phrase:
                phrase += children[word]
            after = [tree.relations[word] for word in children[verb] if word > verb]
            if tree.upos[verb] == "VERB" and set(after) <= {"punct", "conj"}:
                moved = [word for word in order if word in phrase]
                order = [word for word in order if word not in phrase]
                end = order.index(verb) + 1
                order[end:end] = moved

    def is_optional(at: int) -> bool:
        if children[at] or not tree.heads[at]:
            return False
        opens_object = tree.forms[at] == "که" and tree.relations[tree.heads[at] - 1] == "ccomp"
        return opens_object or tree.forms[at] == "،"

    return [at for at in order if not (is_optional(at) and rng.random() < _DROPPED)]


def _clitic(tree: Tree, at: int) -> str | None:
    """The word as it leans on the one before: کتاب من -> کتابم 'my book', خوب است -> خوبه."""
    if not at or tree.upos[at - 1] in ("PUNCT", "VERB", "AUX", "CCONJ", "SCONJ"):
        return None
    word, host, relation = tree.forms[at].replace(ZWNJ, ""), tree.forms[at - 1], tree.relations[at]
    if word in _PRONOUNS and tree.upos[at] == "PRON" and not tree.ezafe[at]:
        is_owner = relation == "nmod" and tree.ezafe[at - 1] and tree.upos[at - 1] != "ADP"
        is_governed = host in _CLITIC_HOSTS and tree.heads[at - 1] == at + 1
        return SPOKEN_CLITICS[_PRONOUNS[word]] if is_owner or is_governed else None
    if host.endswith(_VOWELS):
        return "ست" if word == "است" else None
    if word in _COPULAS:
        return _COPULAS[word]
    return {("را", "ADP"): "و", ("هم", "ADV"): "م"}.get((word, tree.upos[at]))


def _said(word: str, tag: str, rng: Random) -> str:
    if spoken := _WORDS.get((word.replace(ZWNJ, ""), tag)):
        return rng.choice(spoken)
    if tag in ("VERB", "AUX") and (readings := analyze_verb(word)) and not word.startswith(_FUTURE):
        spellings, shares = zip(*conjugate_spoken(readings[0]), strict=True)
        said: str = rng.choices(spellings, shares)[0]
        return said.replace(ZWNJ, "") if rng.random() < 0.5 else said
    stem, plural, rest = word.partition(ZWNJ + "ها")
    if plural and not stem.endswith(_VOWELS):
        return f"{stem}ا{rest}"  # کتابای 'the books of'
    return word


def _split_words(tree: Tree, joined: list[int], rng: Random) -> Tree:
    """Part written clitics from their nouns, and type some half-spaces as spaces."""
    tails: dict[int, tuple[str, str, str]] = {}  # the second word's form, tag and relation
    for at, (form, tag) in enumerate(zip(tree.forms, tree.upos, strict=True)):
        if tag not in ("NOUN", "ADJ", "PRON") or at in joined or at + 1 in joined:
            continue
        parts = analyze_nominal(form)
        if parts.owner is not None and tag != "ADJ" and not tree.ezafe[at]:
            if not tree.relations[at].startswith(("compound", "xcomp")):
                clitic = WRITTEN_CLITICS[parts.owner]
                carrier = "ا" * form.endswith(f"{ZWNJ}ا{clitic}")  # خانه‌اش 'his house'
                tails[at] = (carrier + clitic, "PRON", "nmod")
        elif ZWNJ in form[:-3] and not parts.plural and rng.random() < _SPACED:
            tails[at] = (form.partition(ZWNJ)[2], "X", "goeswith")
    owners = [at for at in range(len(tree)) for _ in range(1 + (at in tails))]
    places = {-1: 0} | {at: owners.index(at) + 1 for at in range(len(tree))}
    split = select_words(tree, owners)
    split.heads = [places[tree.heads[at] - 1] for at in owners]
    for at in range(len(tree)):
        first = places[at]
        if at in tails:
            split.forms[first], split.upos[first], split.relations[first] = tails[at]
            split.forms[first - 1] = tree.forms[at].removesuffix(tails[at][0]).rstrip(ZWNJ)
            split.heads[first], split.ezafe[first - 1] = first, False
            if tails[at][2] != "goeswith":
                split.multiwords.append(Multiword(first, first + 1, tree.forms[at]))
        elif at + 1 in joined:
            host = tree.forms[at]
            host = split.forms[first - 1] = host[:-1] if host.endswith("ای") else host
            split.multiwords.append(Multiword(first, first + 1, spell(host + tree.forms[at + 1])))
    return split
