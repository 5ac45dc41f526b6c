"""The small words of conversation, which formal writing has almost none of."""

import re
from random import Random

from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.tables import PHRASES, RATES, WORD_LISTS, table_cache
from persenrich.enrich.words import Word, is_subjunctive, make_word
from persenrich.text import lexicon
from persenrich.text.nouns import analyze_nominal

_INDEFINITE_ROLES = ("object", "complement", "adjunct")
_PASSIVE_PARTICIPLE = re.compile("م..و.")  # محسوب، مربوط
_SHORT = 10  # A longer utterance is a speech, which no one ends with عزیزم.
_ONE = make_word("یک", "NUM")


def add_small_words(clause: Clause, is_personal: bool, random: Random, rules: set[str]) -> None:
    """کتابی خریدم -> دیگه یک کتابی خریدم; خوب است -> خیلی خوب است 'it is very good'."""
    lemma, predicate = clause.form.verb.past, clause.predicate
    has_adverb = clause.find("adverb") is not None
    if lemma in ("بود", "شد") and predicate:
        rate = RATES["intensifier" if lemma == "بود" else "intensifier_of_change"]
        if (
            len(predicate) == 1
            and not has_adverb
            and random.random() < rate
            and _is_gradable(predicate[0])
            and (lemma == "بود" or predicate[0].text in WORD_LISTS["personal_states"])
        ):
            clause.predicate = (_phrase("intensifier", random), *predicate)
            rules.add("small_word")
            return
        if len(predicate) > 1 and _takes_one(predicate, random):
            clause.predicate = (_ONE, *predicate)
            rules.add("small_word")
    for at, (role, words, head) in enumerate([] if clause.form.negated else clause.before):
        starts_phrase = head == 0 or (head == 1 and words[0].upos == "ADP")
        if role in _INDEFINITE_ROLES and starts_phrase and _takes_one(words[head:], random):
            clause.before[at] = Block(role, (*words[:head], _ONE, *words[head:]), head + 1)
            rules.add("small_word")
    if not has_adverb and random.random() < RATES["adverb"] and clause.find("fixed") is None:
        _add_adverb(clause, is_personal, random, rules)
    if len(clause.before) > 1 and random.random() < RATES["hesitation"]:
        place = random.randrange(1, len(clause.before))
        clause.before.insert(place, Block("fixed", (_phrase("hesitation", random),), 0))
        rules.add("hesitation")


def _add_adverb(clause: Clause, is_personal: bool, random: Random, rules: set[str]) -> None:
    adverb = _phrase("adverb", random)
    subject = clause.before[0] if clause.find("subject") == 0 else None
    if adverb.text == "هم":
        if subject and subject.words[-1].text not in ("هم", "نیز"):
            clause.before[0] = subject._replace(words=(*subject.words, adverb))
            rules.add("small_word")
        return
    if adverb.text in WORD_LISTS["settings"]:
        is_open = all(
            block.role.endswith(("subject", "object", "modal")) for block in clause.before
        )
        if not (is_personal and is_open):
            return
    clause.before.insert(int(bool(subject)), Block("adverb", (adverb,), 0))
    rules.add("small_word")


def frame_utterance(
    said: list[str], clauses: list[Clause], is_sound: bool, random: Random, rules: set[str]
) -> None:
    """رفتم -> خب رفتم دیگه 'well, I went, you know'."""
    if not (clauses[0].verb and said):
        return  # A heading or a fragment.
    if random.random() < RATES["opener"] and not clauses[0].opener and said[0] not in _framing():
        _open(said, clauses, is_sound, random, rules)
    if random.random() < RATES["closer"] and len(said) <= _SHORT and said[-1] not in _framing():
        closer, form = PHRASES[f"{_act(clauses)}_closer"].draw(random), clauses[-1].known_form
        may_call = form and not form.person.is_third and WORD_LISTS["vocatives"].isdisjoint(said)
        if closer not in said and (may_call or closer not in WORD_LISTS["vocatives"]):
            said.append(closer)
            rules.add("discourse_word")


def add_turns(turns: list[str], last: list[Clause], random: Random, rules: set[str]) -> None:
    """A call before a sentence's utterances, and a reply to the last one."""
    if not last[0].verb:
        return
    if random.random() < RATES["lead_in"]:
        turns.insert(0, PHRASES["lead_in"].draw(random))
        rules.add("reply")
    if random.random() < RATES["reply"]:
        turns.append(PHRASES[f"{_act(last)}_reply"].draw(random))
        rules.add("reply")


def _open(
    said: list[str], clauses: list[Clause], is_sound: bool, random: Random, rules: set[str]
) -> None:
    act, form = _act(clauses), clauses[0].known_form
    if not form or (act != "question" and clauses[1:] and act != _act(clauses[:1])):
        return
    opener = PHRASES[f"{act}_opener"].draw(random)
    if opener in said:
        return
    if opener.partition(" ")[0] in WORD_LISTS["binding_openers"]:
        is_wish = act == "command" and form.person.ordinal != 2
        if not is_sound or is_wish or clauses[0].words()[0].upos == "ADV":
            return
    # بیا بشین 'come and sit' is one command to one person.
    if opener not in ("بیا", "برو") or (form.tense.endswith("imperative") and not form.negated):
        said.insert(0, opener)
        rules.add("discourse_word")


def _act(clauses: list[Clause]) -> str:
    """What the utterance does, which decides the words that suit it."""
    first = clauses[0]
    if first.relation == "question" or clauses[-1].is_asked:
        return "question"
    if not WORD_LISTS["question_words"].isdisjoint([word.text for word in first.words()]):
        return "question"
    form = first.known_form
    is_wish = form and is_subjunctive(form) and len(clauses) == 1 and first.find("modal") is None
    is_request = first.relation == "imperative" or clauses[-1].is_command() or first.is_command()
    return "command" if is_request or is_wish else "statement"


@table_cache
def _framing() -> frozenset[str]:
    """Words that frame an utterance already."""
    kinds = (kind for kind in PHRASES if kind.endswith(("opener", "closer", "reply")))
    return (
        frozenset(text for kind in kinds for text, _ in PHRASES[kind].options)
        | WORD_LISTS["openings"]
    )


def _phrase(kind: str, random: Random) -> Word:
    return make_word(PHRASES[kind].draw(random), "ADV")


def _is_gradable(word: Word) -> bool:
    """Adjectives in ی mostly classify, as بانکی 'of a bank' does, and have no degrees."""
    if word.upos != "ADJ" or word.verb or word.text in WORD_LISTS["ungradable"]:
        return False
    if _PASSIVE_PARTICIPLE.fullmatch(word.text):
        return False
    return word.text in lexicon.gradable() or not word.text.endswith(("ی", "ین", "ده", "ته"))


def _takes_one(words: tuple[Word, ...], random: Random) -> bool:
    """A singular noun phrase that ends in the indefinite ی, which speech doubles with یه."""
    if words[0].upos != "NOUN" or len(words) > 3 or random.random() >= RATES["indefinite"]:
        return False
    first, last = analyze_nominal(words[0].text), words[-1]
    if (
        first.plural
        or first.stem.endswith(("ات", "ان", "ین"))
        or first.stem in WORD_LISTS["uncounted"]
    ):
        return False
    if first.stem in WORD_LISTS["relational_nouns"]:
        return False  # در حالی که 'while'
    if last.ezafe or any(word.upos != "ADJ" for word in words[1:]):
        return False
    parts = analyze_nominal(last.text)
    # A noun's ی may make an adjective instead: بانکی 'of a bank'.
    return bool(parts.ending) and (len(words) == 1 or lexicon.has_tag(parts.stem, "AJ"))
