"""Writing states; speech also asks, commands, denies, wants and plans."""

from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.persons import move_to_person
from persenrich.enrich.questions import ask
from persenrich.enrich.subjunctive import BE, HAVE, make_subjunctive
from persenrich.enrich.tables import PHRASES, RATES, WORD_LISTS
from persenrich.enrich.words import (
    Word,
    in_present,
    is_subjunctive,
    make_word,
    verb_word,
)
from persenrich.text.person import Person
from persenrich.text.verbs import EXISTS, analyze_verb


def vary_mood(clause: Clause, is_personal: bool, random: Random, rules: set[str]) -> None:
    """At most one change of mood or tense, to a main clause that is a plain statement."""
    form = clause.form
    if clause.is_command():
        _ask_politely(clause, random, rules)
        return
    if is_subjunctive(form) or clause.is_asked or clause.find("modal") is not None:
        return
    texts = {word.text for word in clause.words()}
    if texts & WORD_LISTS["question_words"] or _is_compound_tense(clause):
        return
    if not texts.isdisjoint(WORD_LISTS["stance_words"]):
        return
    is_free = not (form.negated and (texts & WORD_LISTS["negative_words"] or "چیزی" in texts))
    is_timeless = is_free and not texts & WORD_LISTS["time_words"]
    is_act = is_personal and is_timeless and form.verb.past not in ("خواست", "توانست")
    chance = random.random()
    for rule, change, applies in (
        ("imperative", _command, is_act and _is_willed(clause)),
        ("modal", _add_modal, is_act and form.verb.lemma != "داشت"),
        ("progressive", _make_progressive, is_act and _is_willed(clause)),
        ("retense", _change_tense, is_timeless),
    ):
        chance -= RATES[rule]
        if chance < 0:
            if applies and change(clause, random):
                rules.add(rule)
            break
    form = clause.form
    is_plain = clause.find("modal") is None
    is_deniable = is_plain and not form.negated and texts.isdisjoint(WORD_LISTS["positive_words"])
    if is_deniable and not _is_compound_tense(clause) and random.random() < RATES["negate"]:
        clause.verb = verb_word(form._replace(negated=True))
        rules.add("negate")
    if clause.relation == "imperative":
        _ask_politely(clause, random, rules)
    elif is_plain and random.random() < RATES["question"]:
        ask(clause, random)
        rules.add("question")


def _is_willed(clause: Clause) -> bool:
    """Something that one does, and can be told to do."""
    if clause.form.verb.past in ("بود", "شد", "گردید", "گشت"):
        return (
            clause.predicate[-1].text in WORD_LISTS["willed_states"] if clause.predicate else False
        )
    return clause.form.verb.lemma not in WORD_LISTS["unwilled_verbs"]


def _ask_politely(clause: Clause, random: Random, rules: set[str]) -> None:
    """در را ببند -> می‌شه در را ببندی 'could you shut the door?'."""
    if clause.opener or random.random() >= RATES["polite_request"]:
        return
    if clause.form.verb.lemma in ("دانست", "دید", "بخشید", "فرمود") or _is_compound_tense(clause):
        return
    clause.before = [block for block in clause.before if block.words[0].text != "لطفا"]
    make_subjunctive(clause, clause.form)
    clause.before.insert(0, Block("modal", (make_word(PHRASES["request"].draw(random), "AUX"),), 0))
    clause.relation = "imperative"
    rules.add("polite_request")


def _is_compound_tense(clause: Clause) -> bool:
    """رفته بود 'had gone', داشته باش 'have!': prefixes would belong on the participle."""
    return bool(clause.form.verb.past == "بود" and clause.predicate and clause.predicate[-1].verb)


def _add_modal(clause: Clause, random: Random) -> bool:
    """رفتم -> می‌خواهم بروم 'I want to go', باید بروم 'I must go'."""
    form, modal = clause.form, PHRASES["modal"].draw(random)
    if modal.endswith(("هد", "ند", "ست")) and analyze_verb(modal):
        word = verb_word(analyze_verb(modal)[0]._replace(person=form.person))
    elif modal == "بذار" and form.person.ordinal == 2:
        word = make_word("باید", "AUX")
    else:
        word = make_word(modal, "AUX")
    make_subjunctive(clause, form._replace(negated=False))
    if word.text in ("بذار", "می\u200cشه"):
        clause.before.insert(0, Block("modal", (word,), 0))
    else:
        _insert_after_subject(clause, word)
    return True


def _command(clause: Clause, random: Random) -> bool:
    """در را بست -> در را ببند 'shut the door'."""
    form = clause.form._replace(
        person=Person.PL2 if random.random() < RATES["plural_command"] else Person.SG2
    )
    move_to_person(clause, form.person, random, set(), may_say_subject=False)
    make_subjunctive(clause, form._replace(negated=False), is_command=True)
    clause.relation = "imperative"
    return True


def _make_progressive(clause: Clause, random: Random) -> bool:
    """رفتم -> دارم می‌روم 'I am going', داشتم می‌رفتم 'I was going'."""
    form = clause.form._replace(negated=False)
    if form.verb.lemma in ("بود", "داشت", "دانست"):
        return False
    is_past = random.random() < RATES["past_progressive"]
    clause.verb = verb_word(form._replace(tense="imperfect" if is_past else "present"))
    auxiliary = form._replace(verb=HAVE.verb, tense="past" if is_past else "bare")
    _insert_after_subject(clause, verb_word(auxiliary))
    return True


def _change_tense(clause: Clause, random: Random) -> bool:
    """رفت 'went' <-> می‌رود 'goes', and sometimes رفته 'has gone'."""
    form = clause.form
    if form.verb.lemma in ("گردید", "گشت", "نمود") or form.tense == "imperfect_perfect":
        return False
    if form.tense in ("present", "bare"):
        verb = BE if form.verb == EXISTS else form.verb
        is_state = verb.lemma in WORD_LISTS["stative_verbs"]
        form = form._replace(verb=verb, tense="imperfect" if is_state else "past")
    elif random.random() < RATES["past_to_perfect"]:
        form = form._replace(tense="perfect")
    else:
        form = in_present(form)
    clause.verb = verb_word(form)
    return True


def _insert_after_subject(clause: Clause, word: Word) -> None:
    follows = bool(clause.before) and clause.before[0].role == "subject"
    clause.before.insert(int(follows), Block("modal", (word,), 0))
