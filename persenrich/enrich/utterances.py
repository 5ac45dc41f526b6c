"""Which clauses of a sentence could be said on their own, and what may change in each."""

from itertools import zip_longest
from typing import NamedTuple

from persenrich.enrich.clauses import Clause
from persenrich.enrich.latin import LATIN
from persenrich.enrich.persons import can_be_personal
from persenrich.enrich.soundness import is_sound
from persenrich.enrich.tables import WORD_LISTS
from persenrich.enrich.words import is_subjunctive

_FREE_RELATIONS = ("root", "conj", "parataxis", "ccomp")


class Plan(NamedTuple):
    clause: Clause
    is_sound: bool  # its blocks can be moved and changed
    is_personal: bool  # its subject can be any person
    is_main: bool  # it is a statement by itself
    has_dependent: bool  # the next clause completes it
    has_digits: bool
    has_latin: bool
    has_antecedent: bool  # the next clause describes one of its phrases, which must therefore stay


Group = list[Plan]  # clauses that need each other, and so stay in one utterance


def group_clauses(clauses: list[Clause]) -> list[Group]:
    """اگر بیایی می‌روم is one group; آمد و رفت 'came and went' is two."""
    groups: list[Group] = []
    may_open = True
    is_main = True
    for clause, following in zip_longest(clauses, clauses[1:]):
        # What is joined to a dependent clause depends too: اگر بیاید و ببیند
        is_main = not _is_subordinate(clause) and (is_main or clause.relation != "conj")
        is_joined = following is not None and not (
            _can_part(clause, following) and (is_main or following.relation != "conj")
        )
        sound, words = is_sound(clause), clause.words()
        if sound and following and clause.is_participle() and following.relation == "conj":
            sound = following.find("subject") is not None  # Or the two share subject and tense.
        plan = Plan(
            clause,
            is_sound=sound,
            is_personal=sound and can_be_personal(clause),
            is_main=is_main and clause.is_link_sure,
            has_dependent=is_main
            and following is not None
            and (is_joined or following.relation == "ccomp"),
            has_digits=any(word.digits for word in words),
            has_latin=bool(LATIN.search("".join([word.text for word in words]))),
            has_antecedent=is_joined and following.words()[0].text == "که",
        )
        if may_open:
            groups.append([])
        groups[-1].append(plan)
        may_open = not is_joined and any(each.is_main for each in groups[-1])
    return groups


def _can_part(clause: Clause, following: Clause) -> bool:
    form = clause.known_form
    next_form = following.known_form
    if not (clause.verb and form and next_form and following.is_link_sure and clause.is_link_sure):
        return False
    if (
        following.relation == "conj"
        and clause.find("modal") is not None
        and following.find("modal") is None
    ):
        return False  # باید ماند و دید: one modal serves both.
    if clause.is_participle() or (next_form.tense == "bare_imperative" and not following.predicate):
        return False  # A bare stem alone is rather part of a noun: گفت و گو 'talk'.
    if form.verb.past == "بود" and not clause.predicate:
        return False
    if next_form.verb.past == "بود" and following.words()[0] is following.verb:
        return False  # Its predicate is in the clause before.
    if _opens_with(following, "که"):
        is_report = form.verb.lemma in WORD_LISTS["reporting"] and not clause.predicate
        return is_report and following.relation == "ccomp" and not is_subjunctive(next_form)
    if following.relation == "advcl" and _opens_with(following, "اگر"):
        return following.opener[0].text != "اگر"  # و اگر... starts afresh.
    if is_subjunctive(next_form) and following.find("modal") is None:
        return False
    is_bare = not (following.opener or clause.predicate)
    if following.relation == "ccomp" and not (
        form.verb.lemma in WORD_LISTS["reporting"]
        or (
            form.verb.past == "کرد"
            and clause.predicate
            and clause.predicate[-1].text in WORD_LISTS["reporting"]
        )
    ):
        return False
    if is_bare and form.verb.lemma in WORD_LISTS["catenatives"]:
        return False
    return following.relation in _FREE_RELATIONS and not _is_subordinate(following)


def _opens_with(clause: Clause, text: str) -> bool:
    return any(word.text == text for word in clause.opener)


def _is_subordinate(clause: Clause) -> bool:
    if clause.relation in ("advcl", "acl", "csubj", "dep"):
        return True
    starts = [word.text for word in clause.words()[:3]]
    if clause.relation == "ccomp" and starts[0] == "که":
        starts = starts[1:]
    return not WORD_LISTS["subordinators"].isdisjoint(starts)
