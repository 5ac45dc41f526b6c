"""Everyday words for written ones, where that takes more than one word to see."""

from random import Random

from persenrich.enrich.clauses import Clause
from persenrich.enrich.table_files import LONGEST_KEY
from persenrich.enrich.tables import SPOKEN_VERBS, SPOKEN_WORDS, WORD_LISTS, table_cache
from persenrich.enrich.words import Word, bare_stems, in_present, make_word, verb_word
from persenrich.text import lexicon
from persenrich.text.nouns import analyze_nominal
from persenrich.text.person import Person
from persenrich.text.verbs import Tense, VerbForm, verb_named

_WITH_PREFIX: dict[Tense, Tense] = {"bare": "subjunctive", "bare_imperative": "imperative"}
_WITHOUT_PREFIX = {prefixed: bare for bare, prefixed in _WITH_PREFIX.items()}


def use_everyday_verbs(words: list[Word], clause: Clause, random: Random, rules: set[str]) -> None:
    """مسدود گردید -> مسدود شد 'was blocked'; ارسال نمایید -> بفرستید 'send!'."""
    for at in reversed([at for at, word in enumerate(words) if word.verb]):
        if at >= len(words) or not _may_have_entry(words[at - 1], words[at]):
            continue
        if _is_passive(words, at) or _is_search(words, at) or not _ends_clause(words, at, clause):
            continue
        # Twice, since one entry may lead to another: ارسال نمود, ارسال کرد, فرستاد.
        for _ in range(2):
            if not (found := _verb_entry(words, at, clause)):
                break
            start, key = found
            if (said := SPOKEN_VERBS[key].draw(random)) == key:
                break
            *elements, lemma = said.split()
            made = [make_word(text, "ADP" if text in ("به", "از") else "NOUN") for text in elements]
            verb = _conjugated(words[at], lemma, bool(made) or start == at)
            words[start : at + 1] = [*made, verb]
            at = start + len(made)
            rules.add("everyday_verb")
            if made:
                break


@table_cache
def _key_ends() -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(key.removesuffix(" که").split()[-2:]) for key in SPOKEN_VERBS)


@table_cache
def _may_have_entry(before: Word, word: Word) -> bool:
    if not word.verb or _may_be_plural(word.text, word.verb):
        return False
    lemma = word.verb.verb.lemma
    return not _key_ends().isdisjoint([(lemma,), (before.text, lemma), (before.upos, lemma)])


def _may_be_plural(text: str, form: VerbForm) -> bool:
    """نکوشید is both 'did not try' and 'do not try'."""
    past = form.verb.past
    is_alike = past == form.verb.present + "ید" and past != "گردید"
    return is_alike and text != past and text.endswith(past)


def _ends_clause(words: list[Word], at: int, clause: Clause) -> bool:
    """A verb in the midst of a phrase is rather part of it: تعمیم یافته 'generalised'."""
    word = words[at]
    if word is clause.verb:
        return clause.is_link_sure or not lexicon.has_tag(word.text.removesuffix("ه"), "N")
    following = words[at + 1] if at + 1 < len(words) else None
    is_closed = not following or following.upos in ("VERB", "AUX", "CCONJ", "SCONJ")
    return is_closed or not (word in clause.doubted or word.text.endswith("ه"))


def _is_passive(words: list[Word], at: int) -> bool:
    """The participle of یافته شد 'was found' is no verb of its own."""
    following = words[at + 1].verb if at + 1 < len(words) else None
    if at + 1 < len(words) and words[at + 1].text == "شدن":
        return True
    return following is not None and following.verb.past in ("شد", "گردید", "گشت")


def _is_search(words: list[Word], at: int) -> bool:
    """دنبالِ کار می‌گردد 'looks for work'. Only writing uses this verb for 'become'."""
    form = words[at].verb
    if not form or form.verb.lemma not in ("گشت", "گردید") or words[at - 1].text == "باز":
        return False
    others = (word for word in words if word.upos != "ADJ")
    return form.colloquial or any(bare_stems(w.text) & WORD_LISTS["searching"] for w in others)


def _verb_entry(words: list[Word], at: int, clause: Clause) -> tuple[int, str] | None:
    """The longest key that ends at this verb, and the first word that it replaces."""
    form = words[at].verb
    assert form
    lemma = form.verb.lemma
    for start in range(max(at - LONGEST_KEY + 1, 0), at):
        key = " ".join([*(word.text for word in words[start:at]), lemma])
        if key in SPOKEN_VERBS and _starts_phrase(words, start):
            return start, key
    keys = [lemma]
    is_element = at and (words[at - 1].upos == "ADJ" or words[at - 1] in clause.predicate)
    if is_element and _starts_phrase(words, at - 1):
        keys.insert(0, f"{words[at - 1].upos} {lemma}")
    elif clause.find("object", "marked_object") is None and not any(
        word.text in ("به", "بر", "را") for word in words[:at]
    ):
        keys.insert(0, f"{lemma} که")
    return next(((at, key) for key in keys if key in SPOKEN_VERBS), None)


def _starts_phrase(words: list[Word], at: int) -> bool:
    """Not so for ارسال in بررسی و ارسال کرد 'checked and sent'."""
    if not at:
        return True
    before = words[at - 1]
    is_open = before.upos in ("DET", "NUM", "ADP") and before.text not in ("را", "رو")
    is_open |= words[at].text == "دیگر"  # به گونه‌ای دیگر ساخت 'built it another way'
    return not (before.ezafe or is_open or (at > 1 and before.upos == "CCONJ"))


def _conjugated(old: Word, lemma: str, is_compound: bool) -> Word:
    verb = verb_named(lemma)
    assert old.verb and verb
    form: VerbForm = old.verb._replace(verb=verb)
    is_present = form.tense == "present" or (old.verb.verb.lemma == "داشت" and form.tense == "bare")
    if is_present:
        form = in_present(form)
    else:
        is_bare = verb.preverb or verb.past == "بود" or (verb.past == "کرد" and is_compound)
        tense = (_WITHOUT_PREFIX if is_bare else _WITH_PREFIX).get(form.tense, form.tense)
        form = form._replace(tense=tense)
    return verb_word(form)


def join_phrases(words: list[Word]) -> list[Word]:
    """Make one word of each phrase that the table lists, so that no rule looks inside it."""
    starts = _phrase_starts()
    found = [
        at
        for at, word in enumerate(words[:-1])
        if word.text in starts and words[at + 1].text in starts[word.text]
    ]
    for at in reversed(found):
        for end in range(min(at + LONGEST_KEY, len(words)), at + 1, -1):
            text = " ".join([word.text for word in words[at:end]])
            if text in SPOKEN_WORDS and _is_phrase(words[at:end]):
                last = words[end - 1]
                words[at:end] = [
                    make_word(text, "ADV" if last.upos == "NUM" else last.upos, last.ezafe)
                ]
                break
    return words


@table_cache
def _phrase_starts() -> dict[str, set[str]]:
    """The second words that can follow each first."""
    starts: dict[str, set[str]] = {}
    for first, *rest in map(str.split, SPOKEN_WORDS):
        if rest:
            starts.setdefault(first, set()).add(rest[0])
    return starts


def _is_phrase(words: list[Word]) -> bool:
    first = words[0]
    if first.text == "در" and first.upos != "ADP":
        return False  # درِ پشت 'the back door'
    if words[-1].text in WORD_LISTS["needs_ezafe"] and not words[-1].ezafe:
        return False  # به هنگام is also 'on time'.
    if words[-1].ezafe and first.text in ("چه", "هر", "هیچ", "یک", "همه"):
        return False  # چه کارِ خوبی 'what a good deed'
    return not any(word.verb for word in words) and any(word.upos != "PROPN" for word in words)


def is_fixed(words: list[Word], at: int, clause: Clause) -> bool:
    """Whether this small word stays as written: در نظر گرفت, دو در سه; شعبه یک."""
    word = words[at]
    before = words[at - 1] if at else None
    after = words[at + 1] if at + 1 < len(words) else None
    if word.text in ("آنکه", "آن که"):  # On its own it is 'he who'.
        return not (before and (before.ezafe or before.upos in ("ADP", "ADV", "SCONJ", "NOUN")))
    if word.text in ("اما", "همچنین"):  # Their spoken forms only open a clause.
        return before is not None and before.upos not in ("CCONJ", "VERB", "AUX")
    if word.text == "همچنان":  # همچنان که 'just as'
        return after is None or after.text == "که"
    if word.text in ("کمی", "اندکی"):  # نمکِ کمی دارد 'has little salt'
        ends_phrase = after is None or after.upos in ("VERB", "AUX", "CCONJ")
        return before is not None and (before.ezafe or (before.upos == "NOUN" and ends_phrase))
    if word.text == "دیگری":  # With no noun it is 'the other one'.
        has_noun = before is not None and (before.ezafe or before.upos in ("NOUN", "ADJ"))
        return word.upos not in ("PRON", "NOUN") and not has_noun
    if after is None:
        return word.text != "دیگر"
    if word.text == "دیگر":  # دیگر کشورها 'the other countries'
        follows_noun = before is not None and (before.ezafe or before.upos == "NOUN")
        return word.upos != "ADV" and after.upos == "NOUN" and not follows_noun
    if word.text == "یک":
        is_last_part = at > 1 and words[at - 1].text == "و" and words[at - 2].upos == "NUM"
        is_last_part |= at > 1 and words[at - 1].text == "بر" and words[at - 2].upos == "NUM"
        is_label = before is not None and (before.text == "هر" or is_numbered(before))
        if before and before.upos in ("PROPN", "NOUN"):  # سینما پارس یک, in a list of names
            is_label |= not clause.verb or (before.upos == "PROPN" and after in clause.doubted)
        counts = after.upos in ("NOUN", "ADJ", "DET") and after.text != "ونیم"
        return word.ezafe or is_last_part or is_label or not counts
    if after.upos in ("VERB", "AUX") or (before and before.upos == "ADP" and before.text != "را"):
        return True  # در بیاورم 'take out'; به درِ خانه 'to the door'
    if before and (before.text == after.text or (_is_number(before) and _is_number(after))):
        return True
    if after.text in ("این", "آن", "همین", "همان") and at + 2 < len(words):
        return words[at + 2].text in WORD_LISTS["after_dar_this"] or _is_idiom(word, clause)
    # تو کارش 'in his work' is said, though تو کار است is not.
    stems = {after.text} | (bare_stems(after.text) - WORD_LISTS["owned"])
    if analyze_nominal(after.text).plural:
        stems = {after.text}
    return _is_idiom(word, clause) or not WORD_LISTS["after_fixed_dar"].isdisjoint(stems)


def _is_idiom(preposition: Word, clause: Clause) -> bool:
    form = clause.known_form
    return preposition in clause.predicate[:1] and form is not None and form.verb.past != "بود"


def _is_number(word: Word) -> bool:
    return word.upos == "NUM" or bool(word.digits)


def is_numbered(word: Word) -> bool:
    """Whether a number after this word is a label: خطوط یک و دو 'lines one and two'."""
    parts = analyze_nominal(word.text)
    return (parts.stem if parts.plural else word.text) in WORD_LISTS["numbered"]


def is_in_compound(words: list[Word], at: int) -> bool:
    """Whether this is half of a compound typed as two words: جهان بینی 'world view'."""
    word = words[at]
    if word.upos not in ("NOUN", "ADJ") or word.text not in SPOKEN_WORDS:
        return False
    if at and words[at - 1].text in ("بی", "نا"):
        return True
    if at + 1 == len(words) or words[at + 1].upos in ("ADP", "CCONJ", "PRON", "AUX"):
        return False
    rest = words[at + 1].text
    is_listed = not word.ezafe and word.text + rest in lexicon.spellings()
    return is_listed or rest in WORD_LISTS["compound_ends"]


def reflexive_person(words: list[Word], at: int, clause: Clause) -> Person | None:
    """خود takes the person of the next verb, or else of the last one."""
    person = None
    for place, word in enumerate(words):
        if place > at and word.text == "که":
            return None  # The next verb may be that of a relative clause.
        is_participle = word.text[-1] == "ه" and word is not clause.verb and clause.verb
        if word.verb and not is_participle:
            person = word.verb.person
            if place > at:
                break
    return person
