"""What a word would be in the written register: خونه‌تونو is خانه‌تان را 'your house', as an object.

Only forms of one word count, so no synonym does, and a verb keeps its tense, person and negation.
A spoken form may have several readings: خونه is خانه 'house', and also خون است 'it is blood'.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from operator import attrgetter
from pathlib import Path

from asr.io.files import read_lines
from asr.score import Scorer, Transcript
from asr.score.readings import Reading
from persenrich import enrich
from persenrich.enrich.table_files import Piece, choice, entries
from persenrich.text import ZWNJ, lexicon, normalize_for_scoring
from persenrich.text.letters import ALPHABET
from persenrich.text.nouns import SPOKEN_CLITICS, WRITTEN_CLITICS
from persenrich.text.person import Person
from persenrich.text.spelling import listed_spelling
from persenrich.text.verbs import EXISTS, OFTEN_BARE, VerbForm, analyze_verb

# The table of spoken words also has synonyms. A pair in it is one word if these changes make it.
_SOUND_CHANGES = [
    (re.compile(written), spoken)
    for written, spoken in (
        ("^آن", "اون"),  # آنجا، اونجا
        ("ا(?=[نم])", "و"),  # همان، همون
        ("(?<=.)[اهع](?=.)", ""),  # دهان، دهن؛ چهار، چار؛ یعنی، ینی
        ("(?<=^[آشکجت])(ت?و?چ?)(?=[شکگ])", r"\1ی"),  # شش، شیش؛ کوچک، کوچیک
        ("(?<=گ)ر$", "ه"),  # اگر، اگه
        ("ت(?=صد)", ""),  # هفتصد، هفصد
        ("^این(?=قد)", "ان"),  # این‌قدر، انقدر
    )
]
# Such a form takes no endings: دوست، دوس؛ چقدر، چقد؛ توی، تو؛ مثلا، مثلن؛ اصلا، اصن
_FINAL_CHANGE = re.compile("(?:(?<=س)ت|(?<=ن)د|(?<=د)ر|(?<=ث)ل|(?<=ا)ه|(?<=[او])ی|(?<=ص)لا|ا)$")
_IRREGULAR = {
    "یه": ["یک"],
    "رو": ["را"],
    "رم": ["را هم"],
    "مرا": ["من را"],
    "اون": ["او"],
    "چی": ["چه"],
    "چیه": ["چیست"],
    "کیه": ["کیست"],
    "آره": ["آری"],
    "خب": ["خوب"],
    "گشنه": ["گرسنه"],
    "کسایی": ["کسانی"],
    "نیس": ["نیست"],
    "هس": ["هست"],
    "آخه": ["آخر"],
    "فک": ["فکر"],
    "صب": ["صبح"],
    "یکم": ["یک کم"],
    "چیکار": ["چه کار"],
}
_BARE_VERBS = ("خوام", "خوایم")  # Two persons, though they look like one noun with one owner.
_PRONOUNS = (["من"], ["تو"], ["او", "آن"], ["ما"], ["شما"], [f"آن{ZWNJ}ها", "ایشان"])
_PREPOSITIONS = {"به": "به", "از": "از", "باها": "با", "برا": "برای"}  # بهش، ازم، باهات، براشون
_OWNERS = {
    clitic: Person(at) for row in (WRITTEN_CLITICS, SPOKEN_CLITICS) for at, clitic in enumerate(row)
}
_COPULAS = {"م": 0, "ی": 1, "یم": 3, "ید": 4, "ین": 4, "ند": 5, "ن": 5}
_ANY_OWNER, _ANY_COPULA = "|".join(_OWNERS), "|".join(_COPULAS)

_PERSIAN = re.compile(f"[{ALPHABET}{ZWNJ}]{{2,30}}")
_ENDINGS = re.compile(
    f"{ZWNJ}?(?:تر(?:ین)?)?{ZWNJ}?(?:ها|ا)?(?:ا?ی?ی)?(?:ا?(?:{_ANY_OWNER}))?(?:ه|هه)?"
)
_PREPOSITION_AND_OWNER = re.compile(f"(?:{'|'.join(_PREPOSITIONS)})(?:{_ANY_OWNER})")
_RAISED = re.compile("و(?=[نم][^و]*$)")
_PLURAL = re.compile(f"(..+?)({ZWNJ}?ها|(?<![اه{ZWNJ}])ا)(?:(یی?)|ی?{ZWNJ}?({_ANY_OWNER}))?")
_RIVAL_STEMS = {"یوفت": "یفت", "وایمی": "وامی", "میامد": "میومد", "میاورد": "میآورد"}
_RIVAL_STEM = re.compile("|".join(_RIVAL_STEMS))
_OTHER_ENDING = {"ند": ("ن", Person.PL3), "ن": ("ند", Person.PL3), "ین": ("ید", Person.PL2)}
_PERFECT = re.compile(f"(.+ه){ZWNJ}?ا?({_ANY_COPULA})")
_FUSED = [
    (re.compile(f"(..+?){ending}"), words)
    for ending, words in (
        (f"(?<![ا{ZWNJ}])و", ["را"]),  # کتابو
        (f"{ZWNJ}?ر[وا]", ["را"]),  # اینارو
        (f"{ZWNJ}?م", ["هم"]),  # منم، دیگه‌م
        (f"(?<![ا{ZWNJ}])ه", ["است", "هست"]),  # خوبه
        (f"(?:{ZWNJ}?ست|(?<=..[اوه]){ZWNJ}?س|(?<=ه){ZWNJ}اس)", ["است", "هست"]),  # کجاس، خسته‌س
    )
]


def persian_scorer(references: Sequence[Transcript]) -> Scorer:
    """The scorer of the commands: neutral to spelling, and with a `register_wer`."""
    return Scorer(references, normalize_for_scoring, ZWNJ, written_readings)


@lru_cache(maxsize=500_000)
def written_readings(word: str) -> frozenset[Reading]:
    """Keys that two normalised words, or runs of words, share if they differ in register alone."""
    if not _PERSIAN.fullmatch(word):
        return frozenset([(word.replace(ZWNJ, ""),)])
    found: set[Reading] = {(key,) for key in _keys(word)}
    for phrase in _phrases().get(word.replace(ZWNJ, ""), ()):
        found.update(product(*map(_keys, phrase.split())))
    if not _PREPOSITION_AND_OWNER.fullmatch(word):  # ازم is 'from me', and no از هم 'apart'.
        found.update(_fused(word))
    first, _, second = word.partition(ZWNJ)
    if word.startswith(("ازین", "ازون")):  # ازونجا 'from there'
        found.update(("از", *rest) for rest in written_readings("ا" + word[2:]))
    elif _is_listed(second) and not (_ENDINGS.fullmatch(second) or verb_forms(word)):
        # آن‌طور is also written اون طور.
        found.update((*start, key) for start in written_readings(first) for key in _keys(second))
    return frozenset(found)


@lru_cache(maxsize=500_000)
def _keys(word: str) -> frozenset[str]:
    """Its readings as one written word."""
    keys = set(_verb_keys(word))
    for spelling in written_spellings(word):
        keys.add(spelling.replace(ZWNJ, ""))
        if not (_is_listed(spelling) or verb_forms(spelling) or spelling in _BARE_VERBS):
            keys.update(_noun_keys(spelling))
    return frozenset(keys)


def _is_listed(word: str) -> bool:
    return listed_spelling(word) is not None


def _frequency(word: str) -> int:
    """The list also has words that its corpus never showed, some of them spoken forms."""
    spelling = listed_spelling(word)
    return lexicon.words()[spelling].frequency if spelling else 0


@lru_cache(maxsize=500_000)
def verb_forms(word: str) -> tuple[VerbForm, ...]:
    """The readings as a verb that are safe to go by."""
    if "ون" in word and _frequency(word):  # روند is 'process' far more often than 'drove'.
        return tuple(f for f in analyze_verb(word) if _is_safe(f) and not f.colloquial)
    usual = _RIVAL_STEM.sub(lambda stem: _RIVAL_STEMS[stem[0]], word)
    forms = list(filter(_is_safe, analyze_verb(word) or analyze_verb(usual)))
    # One register's stem may take the other's ending: اومدند، می‌آمدن
    if not (analyze_verb(usual) or _is_listed(word)):
        for ending, (other, person) in _OTHER_ENDING.items():
            found = (
                analyze_verb(usual.removesuffix(ending) + other) if usual.endswith(ending) else ()
            )
            forms += [form for form in found if form.person is person and _is_safe(form)]
    # Speech gives these the prefix that writing leaves off: بشه is شود.
    prefixed = (f for f in forms if f.colloquial and f.tense == "subjunctive")
    forms += [f._replace(tense="bare") for f in prefixed if f.verb.lemma in ("شد", "کرد")]
    if match := _PERFECT.fullmatch(word):  # اومده‌ن 'they have come'
        participles = (f for f in verb_forms(match[1]) if _is_participle(f))
        forms += [form._replace(person=Person(_COPULAS[match[2]])) for form in participles]
    return tuple(forms)


def _is_safe(form: VerbForm) -> bool:
    verb = form.verb
    if form.tense.endswith("imperative") and form.colloquial and not verb.spoken_present:
        return False  # بروی is no برو.
    if form.tense.startswith("bare"):  # خونه is no خواند, and بره no برد.
        return verb.past in OFTEN_BARE or (verb.everyday and bool(verb.preverb))
    if form.tense in ("perfect", "imperfect_perfect") and form.colloquial:
        return form.person is Person.SG3  # In the others, speech spells it as the past.
    return verb.everyday or form.tense in ("present", "imperfect")


def _is_participle(form: VerbForm) -> bool:
    return form.tense in ("perfect", "imperfect_perfect") and form.person is Person.SG3


def _verb_key(form: VerbForm) -> str:
    lemma = "هست" if form.verb == EXISTS else form.verb.lemma.replace("ورداشت", "برداشت")
    return f"{lemma} {form.tense} {form.person.name} {form.negated}"


def _verb_keys(word: str) -> Iterator[str]:
    yield from map(_verb_key, verb_forms(word))
    for host, owner in _owned(word):  # بذارنش 'that they put it'
        if owner is not Person.SG1 and len(host) > 2 and not _is_listed(word):
            yield from (f"{_verb_key(form)}+{owner.name}" for form in verb_forms(host))


def _owned(word: str) -> list[tuple[str, Person]]:
    """What stands before the clitic of a person, if the word ends in one, and that person."""
    return [(word[:-size], _OWNERS[word[-size:]]) for size in (1, 3) if word[-size:] in _OWNERS]


def _noun_keys(word: str) -> Iterator[str]:
    """کتاباشون and کتاب‌هایشان 'their books' are both کتاب+ها+PL3."""
    if (match := _PLURAL.fullmatch(word)) and not _is_listed(match[1] + match[2]):
        stem, _, ending, clitic = match.groups()
        yield f"{stem.replace(ZWNJ, '')}+ها+{_OWNERS[clitic].name if clitic else ending or ''}"
    for host, owner in _owned(word):
        # دوستان is a plural, and has no تان.
        if len(host) > 1 and not (owner.is_plural and _is_listed(word[:-2])):
            for stem in _owned_stems(host):
                yield f"{stem.replace(ZWNJ, '')}+{owner.name}"


def _owned_stems(host: str) -> Iterator[str]:
    if host.endswith((f"ه{ZWNJ}ا", f"ی{ZWNJ}ا")):  # خانه‌اش
        yield host[:-2]
        return
    yield host
    if host.endswith(("ای", "وی")) and _frequency(host[:-1]):  # صدایش، صداش
        yield host[:-1]
    # دوچرخش is دوچرخه‌اش, and کلاش is کلاهش; but نامش is no نامه‌اش.
    if len(host) > 2 and _is_listed(host + "ه") and not lexicon.has_tag(host, "N"):
        yield host + "ه"


def written_spellings(word: str) -> Iterator[str]:
    """The word, and then with a written stem: خیابانای. A listed word such as خونی is whole."""
    yield word
    yield from _written_stems(word)
    if _is_listed(word):
        return
    for at in range(3, len(word)):
        if _ENDINGS.fullmatch(ending := word[at:]):
            yield from (stem + ending for stem in _written_stems(word[:at]))
            if ending in _OWNERS:  # خونش
                yield from (f"{stem}{ZWNJ}{ending}" for stem in _written_stems(word[:at] + "ه"))


def _written_stems(stem: str) -> Iterator[str]:
    letters = stem.replace(ZWNJ, "")
    yield from _same_words()[0].get(letters, ())
    if (lowered := _RAISED.sub("ا", stem)) != stem:
        # سازمون is ساز 'instrument' with مون, and no سازمان.
        is_owned = letters[-3:] in _OWNERS and _is_listed(letters[:-3])
        is_new = "ون" in stem and len(letters) > 3 and not (_is_listed(stem) or is_owned)
        if lowered in _word_list("raised_stems") or (is_new and _is_listed(lowered)):
            yield lowered


def _fused(word: str) -> Iterator[Reading]:
    """Its readings as a host and the words that lean on it."""
    if any(map(_is_participle, verb_forms(word))):  # Speech says شده for شده است.
        yield from ((key, "است") for key in _keys(word))
    is_whole = _is_listed(word) or verb_forms(word)
    for pattern, clitics in _FUSED:
        if match := pattern.fullmatch(word):
            host = match[1]
            if not is_whole or (word == f"{host}ه" and _is_predicate(host)):
                hosts: list[Reading] = [(key,) for key in _keys(host)]
                if "هم" in clitics:
                    hosts += [reading for reading in _fused(host) if reading[-1] == "را"]
                yield from ((*each, clitic) for each in hosts for clitic in clitics)
    for ending, person in _COPULAS.items():  # خوبین 'you are well'
        if word.endswith(ending) and not is_whole:
            host = word.removesuffix(ending).removesuffix(f"{ZWNJ}ا").rstrip(ZWNJ)
            copula = _verb_key(VerbForm(EXISTS, "bare", Person(person)))
            yield from ((key, copula) for key in _keys(host) if _is_adjective(key))


def _is_predicate(host: str) -> bool:
    """بده may be بد است 'it is bad', but نامه is no نام است, nor جامعه 'society' جامع است."""
    is_commoner = _frequency(host) >= _frequency(f"{host}ه")
    return is_commoner and _is_adjective(host) and not verb_forms(host)


def _is_adjective(key: str) -> bool:
    return key.removesuffix("تر") in lexicon.gradable() or key in _word_list("personal_states")


@cache
def _table(name: str) -> dict[str, list[Piece]]:
    """As it is written, since checking and respelling every table would slow each start."""
    path = Path(enrich.__file__).parent / "data" / f"{name}.txt"
    lines = [line.replace("_", ZWNJ) for line in read_lines(path)]
    return entries(str(path), lines, attrgetter("text"))


@cache
def _word_list(name: str) -> frozenset[str]:
    pieces = _table("word_lists")[name.replace("_", ZWNJ)]
    return frozenset(word for piece in pieces for word in piece.text.split())


@cache
def _same_words() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The written words of each spoken one in the table: those that take endings, and the rest."""
    stems: dict[str, list[str]] = {}
    clipped: dict[str, list[str]] = {}
    for entry, pieces in _table("spoken_words").items():
        written = entry.partition("/")[0]
        if " " in written:
            continue
        forms = {written.replace(ZWNJ, "")}
        for pattern, spoken in _SOUND_CHANGES:
            forms |= {
                form[: at.start()] + at.expand(spoken) + form[at.end() :]
                for form in forms
                for at in pattern.finditer(form)
            }
        short = {_FINAL_CHANGE.sub("ن" * form.endswith("ا"), form) for form in forms}
        for option, _ in choice(pieces, attrgetter("text")).options:
            if option != written and (letters := option.replace(ZWNJ, "")) in forms | short:
                (stems if letters in forms else clipped).setdefault(letters, []).append(written)
    return stems, clipped


@cache
def _phrases() -> dict[str, list[str]]:
    """Whole spoken words, each with what is written for it."""
    phrases = {spoken: list(written) for spoken, written in _same_words()[1].items()}
    for spoken, written in _IRREGULAR.items():
        phrases.setdefault(spoken, []).extend(written)
    for (host, preposition), (clitic, owner) in product(_PREPOSITIONS.items(), _OWNERS.items()):
        phrases[host + clitic] = [f"{preposition} {pronoun}" for pronoun in _PRONOUNS[owner]]
        if host == "برا":
            phrases[host + clitic].append(preposition + WRITTEN_CLITICS[owner])
    return phrases
