"""Cutting a tree into clauses, and a clause into the blocks that move as wholes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from persenrich.enrich.tables import RATES, WORD_LISTS, table_cache
from persenrich.enrich.words import (
    Word,
    is_modal,
    is_person,
    is_subjunctive,
    read_as_spoken,
    words_of,
)
from persenrich.syntax import Tree
from persenrich.text.person import Person
from persenrich.text.verbs import VerbForm

Span = tuple[int, int]

_LINKS_CLAUSES = frozenset(("ccomp", "advcl", "conj", "parataxis", "csubj", "acl", "xcomp", "dep"))
_OPENS_CLAUSE = frozenset(("cc", "mark"))
_IN_PREDICATE = frozenset(("compound", "aux", "cop"))
_IN_NOUN_PHRASE = frozenset(("case", "det", "amod", "nmod", "nummod", "flat", "conj", "cc"))
_LEANS_BACK = frozenset(("را", "هم", "نیز", "رو"))
_LEANS_FORWARD = frozenset(("ADP", "DET", "NUM", "CCONJ"))


class Block(NamedTuple):
    """A dependent of the verb, with all that depends on it."""

    role: str
    words: tuple[Word, ...]
    head: int  # the position of its head in `words`


@dataclass(slots=True)
class Clause:
    opener: tuple[Word, ...]  # conjunctions
    before: list[Block]
    predicate: tuple[Word, ...]  # stays with the verb: light-verb noun, adjective, participle
    verb: Word | None  # the finite verb; None where the parse gives no clause
    after: list[Block]
    relation: str  # to the clause that it depends on
    is_tiled: bool = True  # each dependent is one unbroken run of words
    is_punctuated: bool = False  # a mark stands between two of its words
    is_asked: bool = False  # it ends with a question mark
    doubted: frozenset[Word] = frozenset()  # the words that the parser is not sure of
    is_link_sure: bool = True  # the parser is sure of `relation`

    @property
    def known_form(self) -> VerbForm | None:
        return self.verb.verb if self.verb else None

    @property
    def form(self) -> VerbForm:
        """The verb's form in a sound clause, which always has one."""
        assert self.verb and self.verb.verb
        return self.verb.verb

    def words(self) -> list[Word]:
        words = list(self.opener)
        for block in self.before:
            words += block.words
        words += self.predicate
        if self.verb:
            words.append(self.verb)
        for block in self.after:
            words += block.words
        return words

    def text(self) -> str:
        return " ".join([word.text for word in self.words()])

    def copy(self) -> "Clause":
        before, after = self.before.copy(), self.after.copy()
        marks = self.is_punctuated, self.is_asked, self.doubted, self.is_link_sure
        return Clause(
            self.opener,
            before,
            self.predicate,
            self.verb,
            after,
            self.relation,
            self.is_tiled,
            *marks,
        )

    def is_participle(self) -> bool:
        """A bare one takes its person and tense from the next verb: رفته و خریده‌اند."""
        return bool(
            self.verb
            and self.verb.text.endswith("ه")
            and self.known_form
            and self.form.tense == "perfect"
        )

    def is_idiom(self, block: Block) -> bool:
        """A preposition and a bare noun before a plain verb often make one: در اختیار داشت."""
        if self.predicate or block is not self.before[-1] or len(block.words) != 2:
            return False
        preposition, noun = block.words
        is_bare = preposition.upos == "ADP" and noun.upos == "NOUN" and not is_person(noun)
        return is_bare and noun.text not in WORD_LISTS["places"]

    def is_command(self) -> bool:
        """برو 'go!', or بروید with nothing that asks for a subjunctive."""
        form = self.known_form
        if not form or self.find("modal") is not None:
            return False
        is_free = not self.opener and self.relation in ("root", "conj", "parataxis")
        return form.tense.endswith("imperative") or (
            is_free and form.person is Person.PL2 and is_subjunctive(form)
        )

    def drop_subject(self) -> None:
        self.before = [block for block in self.before if block.role != "subject"]
        self.after = [block for block in self.after if block.role != "subject"]

    def find(self, *roles: str) -> int | None:
        """The position in `before` of the first block with one of these roles."""
        for at, block in enumerate(self.before):
            if block.role in roles:
                return at
        return None


@table_cache
def _is_spoken(word: Word) -> bool:
    return word.text in WORD_LISTS["spoken_marks"] or bool(word.verb and word.verb.colloquial)


class Sentence:
    """A tree with what the two methods ask of it."""

    def __init__(self, tree: Tree) -> None:
        self.words = words_of(tree)
        self.heads = [head - 1 for head in tree.heads]
        self.relations = tree.universal_relations()
        self.is_argument = [relation == "obl:arg" for relation in tree.relations]
        self.is_asked = tree.forms[-1] in ("؟", "?")
        if is_spoken := self.is_spoken():
            self.words = list(map(read_as_spoken, self.words))
        least = RATES["confidence_in_speech" if is_spoken else "confidence"]
        self.is_sure = [percent / 100 >= least for percent in tree.confidence] or [True] * len(tree)
        # The last verb of each clause, by the clause's head; a copula's head is its predicate.
        self.verb_of: dict[int, int] = {}
        for at, word in enumerate(self.words):
            if word.verb or word.upos == "VERB":
                head = self.heads[at] if self.relations[at] in ("aux", "cop") else at
                if head >= 0 and (head == at or head < at):
                    self.verb_of[head] = at

    def is_spoken(self) -> bool:
        """Whether the sentence is in the spoken register already."""
        return any(map(_is_spoken, self.words))

    def clauses(self, split: "Callable[[Sentence], list[Span]]") -> list[Clause]:
        clauses = (self._clause(*span) for span in split(self))
        return [clause for clause in clauses if clause.verb or clause.words()]

    def _clause(self, start: int, end: int) -> Clause:
        spoken = [at for at in range(start, end) if self.words[at].text]
        roots = [at for at in self.verb_of if start <= at <= self.verb_of[at] < end]
        roots = [at for at in roots if not start <= self.heads[at] < end] or roots
        if not roots or not spoken:
            block = Block("fixed", tuple(self.words[at] for at in spoken), 0)
            doubted = frozenset(self.words[at] for at in spoken if not self.is_sure[at])
            return Clause((), [block], (), None, [], "dep", doubted=doubted)
        root = roots[-1]
        verb = self.verb_of[root]
        top = {at: self._top(at, root, start, end) for at in spoken}
        opened = 0
        while spoken[opened] < root and self._opens(spoken[opened], top[spoken[opened]]):
            opened += 1
        left = [at for at in spoken[opened:] if at < verb]
        right = [at for at in spoken if at > verb]
        runs = self._runs(left, top, root)
        predicate: list[int] = []
        while runs and self._in_predicate(runs[-1], top, root, not predicate):
            predicate[:0] = runs.pop()
        tops = [key for key, _ in groupby(top[at] for at in left + right) if key != root]
        marks = [at for at in range(spoken[0], spoken[-1]) if self.words[at].upos == "PUNCT"]
        return Clause(
            tuple(self.words[at] for at in spoken[:opened]),
            [self._block(run, top, root) for run in runs],
            tuple(self.words[at] for at in predicate),
            self.words[verb],
            [self._block(run, top, root) for run in self._runs(right, top, root)],
            self.relations[root],
            is_tiled=-1 not in tops and len(tops) == len(set(tops)),
            is_punctuated=bool(marks),
            is_asked=self.is_asked and end == len(self.words),
            doubted=frozenset(
                self.words[at] for at in spoken if not self.is_sure[at] and at != root
            ),
            is_link_sure=self.is_sure[root],
        )

    def _top(self, at: int, root: int, start: int, end: int) -> int:
        """The dependent of `root` that a word falls under; -1 if the tree puts it elsewhere."""
        while at != root and self.heads[at] != root:
            at = self.heads[at]
            if not start <= at < end:
                return -1
        # The phrase round a copula's predicate is the predicate.
        is_nominal = self.words[root].upos != "VERB"
        return root if is_nominal and self.relations[at] in _IN_NOUN_PHRASE else at

    def _opens(self, at: int, top: int) -> bool:
        if self.words[at].upos in ("CCONJ", "SCONJ"):
            return True
        return top >= 0 and self.relations[top] in _OPENS_CLAUSE

    def _runs(self, positions: list[int], top: dict[int, int], root: int) -> list[list[int]]:
        """Runs of words under one dependent, joined where the words themselves forbid a break."""
        runs = [positions[:1]] if positions else []
        for before, at in pairwise(positions):
            last, word = self.words[before], self.words[at]
            is_bound = (
                last.ezafe
                or word.text in _LEANS_BACK
                or word.upos == "CCONJ"
                or (last.upos in _LEANS_FORWARD and last.text not in _LEANS_BACK)
            )
            if top[at] == top[before] or is_bound:
                runs[-1].append(at)
            else:
                runs.append([at])
        return runs

    def _in_predicate(self, run: list[int], top: dict[int, int], root: int, is_last: bool) -> bool:
        tops = {top[at] for at in run}
        if is_modal(self.words[run[-1]].text) or self.words[run[-1]].text == "را":
            return False
        if len(run) == 2 and self.words[run[0]].upos == "ADP" and self.words[run[1]].text == "هم":
            return True  # به هم ریخت 'fell apart'
        if root in tops or (is_last and self.words[run[-1]].ezafe):
            return True
        relations = {self.relations[at] for at in tops if at >= 0}
        return bool(relations & _IN_PREDICATE) or "xcomp" in relations

    def _block(self, run: list[int], top: dict[int, int], root: int) -> Block:
        head = next((at for at in run if top[at] == at), run[0])
        words = tuple(self.words[at] for at in run)
        role = "fixed" if top[head] in (-1, root) else self._role(head, words, root)
        return Block(role, words, run.index(head))

    def _role(self, head: int, words: tuple[Word, ...], root: int) -> str:
        relation, first = self.relations[head], words[0].text
        if is_modal(first) and len(words) == 1:
            return "modal"
        if any(word.upos == "VERB" for word in words) and relation in _LINKS_CLAUSES:
            return "fixed"
        if any(word.text in ("را", "رو") for word in words[-2:]) or first == "مرا":
            return "marked_object"
        if relation in ("nsubj", "obj"):
            return "subject" if relation == "nsubj" else "object"
        if relation not in ("obl", "advmod", "iobj"):
            return "fixed"
        form = self.words[root].verb
        lemma = form.verb.lemma if form and not self._has_element(root) else ""
        if first in WORD_LISTS["goal_prepositions"] or first in WORD_LISTS["goal_adverbs"]:
            if lemma in WORD_LISTS["motion"]:
                return "goal"
            if lemma in WORD_LISTS["caused_motion"]:
                return "caused_goal"
        if words[0].upos != "ADP":
            return "adverb"
        if first == "به" and lemma in WORD_LISTS["addressing"]:
            return "addressee"
        if first == "از":
            return "source"
        return "complement" if self.is_argument[head] else "adjunct"

    def _has_element(self, root: int) -> bool:
        return root > 0 and self.heads[root - 1] == root and self.relations[root - 1] == "compound"


def split_by_tree(sentence: Sentence) -> list[Span]:
    """Cut between two verbs wherever only links between clauses cross."""
    words, size = sentence.words, len(sentence.words)
    crossings = [0] * (size + 1)
    for at, head in enumerate(sentence.heads):
        relation = sentence.relations[at]
        is_link = relation in _LINKS_CLAUSES and at in sentence.verb_of
        if head >= 0 and not (is_link or relation in _OPENS_CLAUSE or words[at].upos == "PUNCT"):
            crossings[min(at, head) + 1] += 1
            crossings[max(at, head) + 1] -= 1
    verbs = set(sentence.verb_of.values())
    last_verb = max(verbs, default=0)
    cuts, open_arcs, has_verb = [0], 0, False
    for at in range(last_verb + 1):
        open_arcs += crossings[at]
        if has_verb and not open_arcs and words[at].upos != "PUNCT":
            cuts.append(at)
            has_verb = False
        has_verb |= at in verbs
    return list(pairwise([*cuts, size]))


def split_by_tags(sentence: Sentence) -> list[Span]:
    """The paper's heuristic: cut after a verb that punctuation or a conjunction follows."""
    words = sentence.words
    last_verb = max(sentence.verb_of.values(), default=0)
    cuts = [
        at + 1
        for at in range(last_verb)
        if words[at].upos == "VERB" and words[at + 1].upos in ("PUNCT", "CCONJ", "SCONJ")
    ]
    return list(pairwise([0, *cuts, len(words)]))
