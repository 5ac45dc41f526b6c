"""The unit that enrichment moves and rewrites: a word, or a verb with its auxiliary."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from persenrich.enrich.tables import WORD_LISTS, table_cache
from persenrich.syntax import Tree
from persenrich.text import lexicon, spoken_words
from persenrich.text.letters import ZWNJ, fold_letters
from persenrich.text.nouns import CLITICS, analyze_nominal
from persenrich.text.person import Person
from persenrich.text.verbs import EXISTS, OFTEN_BARE, VerbForm, analyze_verb, conjugate

PRONOUNS = ("من", "تو", "او", "ما", "شما", "آن‌ها")
PERSON_OF = dict(zip(PRONOUNS, Person, strict=True))
PERSON_OF |= {"وی": Person.SG3, "آن": Person.SG3, "آنان": Person.PL3}
COPULA = VerbForm(EXISTS, "bare")

# Nouns that look like two verbs, or like دو و میدانی 'athletics' end in one.
_PAIRED = {"گفت": "گو", "رفت": "آمد", "آمد": "شد", "زد": "خورد", "دو": "می\u200cدانی"}
_PAIRED |= {"گشت": "گذار", "داد": "ستد", "ساخت": "ساز", "پخت": "پز", "شست": "شو", "جست": "جو"}
_LOOSE_PREFIX = re.compile("(?:بر|در|باز|فرا|فرو|وا)+ن?می")
_FUTURE = re.compile("(بر|در|باز|فرا|فرو|وا)?(ن?خواه(?:م|ی|د|یم|ید|ند))")


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """Made through `make_word`, so that equal words are one object and caches can key on it."""

    text: str  # as the language model spells it: empty for punctuation, several words for a number
    upos: str
    ezafe: bool = False
    verb: VerbForm | None = None
    digits: str = ""  # a number as it was written


@lru_cache(maxsize=1_000_000)
def make_word(
    text: str, upos: str, ezafe: bool = False, verb: VerbForm | None = None, digits: str = ""
) -> Word:
    return Word(text, upos, ezafe, verb, digits)


OBJECT_MARKER = make_word("را", "ADP")


@cache
def verb_word(form: VerbForm) -> Word:
    """A conjugated verb, in the written register."""
    form = form._replace(colloquial=False)
    return make_word("است" if form == COPULA else conjugate(form), "VERB", False, form)


@table_cache
def is_person(word: Word) -> bool:
    if word.upos == "PRON":
        return word.text != "آن" and (
            word.text in PERSON_OF or word.text.startswith(("خود", "ایش"))
        )
    if word.upos == "PROPN":
        return True
    (stem, is_plural, ending, _), people = analyze_nominal(word.text), WORD_LISTS["people"]
    if stem in people:
        return is_plural or not ending  # بیماری is also 'illness'.
    if stem.endswith("ان") and stem not in lexicon.words():  # This plural is mostly for people.
        singulars = stem[:-2], stem[:-3], stem[:-3] + "ه"  # کارگران، دانشجویان، بندگان
        is_plural = any(singular in lexicon.words() for singular in singulars)
        return is_plural and stem not in WORD_LISTS["things_in_an"]
    return stem.endswith(("ان", "ین")) and stem[:-2] in people


@table_cache
def bare_stems(text: str) -> frozenset[str]:
    """The word, and what it would be without its endings: موردشون -> مورد."""
    hosts = (text.removesuffix(clitic) for clitic in CLITICS if text not in lexicon.words())
    return frozenset((text, analyze_nominal(text).stem, *hosts))


def is_modal(text: str) -> bool:
    return text in WORD_LISTS["modals"] or text in WORD_LISTS["impersonal_modals"]


def pronoun(person: Person) -> Word:
    return make_word(PRONOUNS[person], "PRON")


def words_of(tree: Tree) -> list[Word]:
    """A word for each node. Of a two-word tense, the second holds both and the first is empty."""
    ezafe = tree.ezafe or [False] * len(tree)
    feats = tree.feats or [""] * len(tree)
    words = list(map(_read_word, tree.forms, tree.upos, ezafe, feats))
    for at in range(1, len(words)):
        if words[at].verb and words[at - 1].ezafe and words[at].text in lexicon.words():
            words[at] = make_word(words[at].text, "ADJ")  # سرنوشتِ شوم: no verb follows an Ezafe.
        if words[at].verb and _LOOSE_PREFIX.fullmatch(words[at - 1].text.replace(ZWNJ, "")):
            words[at] = make_word(words[at].text, "VERB")  # دربرمی گیرد: only half of a verb.
        last, form = words[at - 1], words[at].verb
        if (
            form
            and form.verb.past == "شد"
            and last.verb
            and last.text[-1] != "ه"
            and lexicon.has_tag(last.text, "AJ")
        ):
            words[at - 1] = make_word(last.text, "ADJ")  # کند شد 'slowed'
        if last.text in _PAIRED and (size := _paired_noun(words, at - 1)):
            for place in (at - 1, at + size - 2):
                words[place] = make_word(words[place].text, "NOUN", ezafe[place])
        if words[at].text == "ست" and not last.text.endswith(tuple("اوهی")):
            words[at] = make_word("ست", "NOUN")  # نیم ست 'a half set'
        if words[at].upos == "VERB" and (joined := _tense(words[at - 1], words[at])):
            words[at - 1], words[at] = make_word("", "AUX"), joined
    return words


def _paired_noun(words: list[Word], at: int) -> int:
    """The number of words in a noun such as رفت و آمد 'traffic' that starts here, or 0."""
    second = "و" + _PAIRED[words[at].text]
    rests = ("".join([word.text for word in words[at + 1 : at + size]]) for size in (2, 3))
    return next((size for size, rest in enumerate(rests, 2) if rest in (second, second + "ی")), 0)


@table_cache
def _read_word(form: str, upos: str, ezafe: bool, feats: str) -> Word:
    text = " ".join(spoken_words([form]))
    if not text:
        return make_word("", "PUNCT")
    if form[0].isdigit():
        return make_word(text, "X" if upos == "PUNCT" else upos, ezafe, None, fold_letters(form))
    if text == "است" or (text == "ست" and upos in ("VERB", "AUX")):
        return make_word(text, "VERB", False, COPULA)
    if upos not in ("VERB", "AUX") or is_modal(text):
        return make_word(text, "X" if upos == "PUNCT" else upos, ezafe)
    readings = [form for form in analyze_verb(text) if form.tense != "infinitive"]
    if not readings:
        return make_word(text, upos)
    if text.endswith("گردید"):  # Far more often 'became' than 'you turn'.
        readings = [form for form in readings if form.verb.past == "گردید"] or readings
        return make_word(text, "VERB", False, readings[0])
    first = readings[0]
    is_bookish = first.verb.lemma in WORD_LISTS["bookish_verbs"]
    if is_bookish and first.person is Person.SG2 and not text.startswith(("ب", "می", "نمی")):
        return make_word(text, upos)  # The end of a compound: واقع نگری 'realism'
    if first.tense.startswith("bare") and first.verb.past not in OFTEN_BARE:
        meant = _bare_reading(text, readings)
        return make_word(text, "VERB", False, meant) if meant else make_word(text, upos)
    if first.verb.lemma == "داشت" and first.tense == "subjunctive" and first.negated:
        return make_word(text, "VERB", False, first._replace(tense="bare"))  # ندارم 'I have not'
    if first.verb.past == "بود" and first.tense == "present":
        return make_word(text, "VERB", False, in_present(first))  # می‌باشد 'is'
    # می‌خورد is both 'eats' and 'was eating'.
    present = [form for form in readings if form.tense == "present" and form.verb.everyday]
    return make_word(
        text, "VERB", False, (present if "Past" not in feats and present else readings)[0]
    )


def _bare_reading(text: str, readings: list[VerbForm]) -> VerbForm | None:
    """Few verbs drop their prefix, so a word that seems to is often something else."""
    first = readings[0]
    if first.verb.preverb:  # These do drop it, but speech says دربیاره.
        is_prefixed = first.tense == "bare" and first.verb.past == "آورد"
        return first._replace(tense="subjunctive") if is_prefixed else first
    for form in readings:
        if form.colloquial and form.verb.everyday and not form.tense.startswith("bare"):
            return form  # بریم is 'let us go', and no بردن.
    if first.person is Person.SG2 or not first.verb.everyday:
        return None  # The end of a compound, as in جمع آوری 'collecting', or a mistyping.
    if text in lexicon.words() or text == "گیریم":
        return None  # ترسیم 'drawing', گیریم 'suppose'
    if first.verb.past == "خواست" or text.endswith("انید"):
        return None  # Both belong to a future: خواهند رسانید
    is_common = first.verb.past in WORD_LISTS["prefixed_in_speech"]
    return first._replace(tense="subjunctive") if is_common else first


@table_cache
def read_as_spoken(word: Word) -> Word:
    """In a spoken sentence, نخوان is 'that they not want' before it is 'do not read'."""
    if not (word.verb and word.verb.tense == "imperative"):
        return word
    forms = (form for form in analyze_verb(word.text) if form.colloquial and form.verb.everyday)
    form = next((form for form in forms if form.verb != word.verb.verb), None)
    return make_word(word.text, "VERB", False, form) if form else word


def _tense(first: Word, second: Word) -> Word | None:
    """رفته است 'has gone', and خواهد رفت 'will go', which speech replaces by the present."""
    text = f"{first.text} {second.text}"
    if first.verb and second.verb == COPULA and first.text.endswith("ه"):
        return make_word(text, "VERB", False, first.verb)
    if future := _FUTURE.fullmatch(first.text):
        for form in analyze_verb((future[1] or "") + second.text):
            if form.tense == "past" and form.person is Person.SG3:
                agreeing = analyze_verb(future[2])[0]._replace(verb=form.verb)
                return make_word(text, "VERB", False, in_present(agreeing))
    return None


def in_present(form: VerbForm) -> VerbForm:
    """بودن 'to be' and داشتن 'to have' make their present without می."""
    if form.verb.past == "بود":
        return form._replace(verb=EXISTS, tense="bare")
    return form._replace(tense="bare" if form.verb.lemma == "داشت" else "present")


def is_subjunctive(form: VerbForm) -> bool:
    if form.tense == "bare":
        return form.verb != EXISTS and form.verb.lemma != "داشت"
    return form.tense == "subjunctive"
