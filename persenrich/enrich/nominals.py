"""Nouns, adjectives and pronouns in speech: plurals, clitics, and the raising of ان to ون."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from persenrich.enrich.tables import WORD_LISTS, Choice, read_choices
from persenrich.text import spell
from persenrich.text.letters import attach
from persenrich.text.nouns import SPOKEN_CLITICS, analyze_nominal, without_ezafe
from persenrich.text.person import Person

SPOKEN_WORDS = read_choices("spoken_words.txt")

_COPULAS = ("م", "ی", "ه", "یم", "ین", "ن")
# A final ه is the vowel e, except after a long vowel and in these.
_SOUNDED_HEH = frozenset("به ده مه توجه متوجه وجه شبیه تنبیه فقه ته گنه گره له".split())
# A final و is the consonant v in these.
_SOUNDED_VAV = frozenset("گاو دیو عضو ناو سرو لغو محو نحو جزو".split())
# Nouns of spoken_words.txt whose spoken form also takes endings: خانم‌ها -> خانوما
_INFLECTING = frozenset(
    "کوچک خانم آتش دهان تکه پیراهن کودک فرزند مادر پدر منزل خودرو اتومبیل پاسخ پرسش".split()
)
_PREPOSITION_HOSTS = {
    "با": Choice([("باها", 1)]),
    "برای": Choice([("برا", 85), ("واسه", 8), ("واس", 7)]),
    "در": Choice([("تو", 1)]),
}

Options = Iterable[tuple[str, float]]


@lru_cache(maxsize=500_000)
def spoken_nominal(word: str) -> Choice[str]:
    """کتاب‌هایشان -> کتاباشون or کتاب‌هاشون 'their books'; خانه‌ها -> خونه‌ها 'houses'."""
    if word in SPOKEN_WORDS:
        return SPOKEN_WORDS[word]
    stem, plural, ending, owner = analyze_nominal(word)
    options: Options = _spoken_stems(stem)
    if ending and not plural and stem in _INFLECTING:
        options = [(text, share) for text, share in options if text[-1] == stem[-1]] or [(stem, 1)]
    if plural:
        options = _then(options, with_plural)
    if ending:
        options = [(text + ending, share) for text, share in options]
    if owner is not None:
        options = _then(options, lambda host: with_clitic(host, owner))
    if word.endswith("ان") and len(word) > 4 and word[:-2] in WORD_LISTS["people"]:
        options = [(word, 0.3), *with_plural(word[:-2]).scaled(0.7)]
    return _spelled(options)


def _spoken_stems(stem: str) -> Options:
    if stem in WORD_LISTS["raised_stems"]:
        before, _, after = stem.replace("خوان", "خان").rpartition(
            "ام" if stem.endswith("ام") else "ان"
        )
        if stem == "خانواده":
            return [("خونواده", 0.3), (stem, 0.7)]
        raised = before + ("وم" if stem.endswith("ام") else "ون") + after
        return [(raised.replace("میهم", "مهم"), 0.85), (stem, 0.15)]
    if stem in SPOKEN_WORDS and stem in _INFLECTING:
        return SPOKEN_WORDS[stem].options
    return [(stem, 1.0)]


def _ends_in_vowel(word: str) -> bool:
    return word[-1] in "اوآ" and word not in _SOUNDED_VAV


def _ends_in_silent_heh(word: str) -> bool:
    if not word.endswith("ه") or word in _SOUNDED_HEH:
        return False
    return word[-2:] != "اه" and word not in ("کوه", "گروه", "انبوه", "اندوه", "شکوه")


@lru_cache(maxsize=500_000)
def with_plural(stem: str) -> Choice[str]:
    """ها loses its h after a consonant: کتابا 'books'."""
    short = 0 if _ends_in_vowel(stem) or _ends_in_silent_heh(stem) else 0.42
    return Choice([(attach(stem, "ها"), 1 - short), (stem + "ا", short)])


@lru_cache(maxsize=500_000)
def with_clitic(host: str, person: Person) -> Choice[str]:
    """کتابم 'my book', پاش 'his foot', خونه‌مون 'our house'."""
    clitic = SPOKEN_CLITICS[person]
    if not _ends_in_silent_heh(host):
        return _spelled([(host + clitic, 1)])
    if person.is_plural:
        return _spelled([(attach(host, clitic), 1)])
    long, short = attach(host, "ا" + clitic), attach(host, clitic)
    return _spelled([(long, 0.55), (short, 0.35), (host[:-1] + clitic, 0.1)])


@lru_cache(maxsize=1000)
def preposition_with_clitic(preposition: str, person: Person) -> Choice[str]:
    """بهتون 'to you', باهاش 'with him', برام 'for me'."""
    hosts = _PREPOSITION_HOSTS.get(preposition) or Choice([(without_ezafe(preposition), 1)])
    return Choice(_then(hosts.options, lambda host: with_clitic(host, person)))


@lru_cache(maxsize=500_000)
def with_object_marker(host: str) -> Choice[str]:
    """را is رو, or just و after a consonant: کتابو, کتاب رو; منو 'me'."""
    if _ends_in_vowel(host) or _ends_in_silent_heh(host):
        fused = 0.08 if _ends_in_vowel(host) else 0
        return _spelled([(f"{host} رو", 1 - fused), (host + "رو", fused)])
    if host in ("من", "این", "اون", "همین", "همون"):
        fused = 0.65
    else:
        fused = 0.3 if host.endswith((*SPOKEN_CLITICS[: Person.PL1], "ون")) else 0.12
    return _spelled([(f"{host} رو", 1 - fused), (host + "و", fused)])


@lru_cache(maxsize=500_000)
def with_also(host: str) -> Choice[str]:
    """هم 'also' loses its h after a consonant: منم 'me too'."""
    if _ends_in_vowel(host) or _ends_in_silent_heh(host):
        return Choice([(f"{host} هم", 1)])
    fused = 0.75 if host in ("من", "این", "اون", "باز", "بعد", "هنوز", "الان") else 0.25
    return _spelled([(f"{host} هم", 1 - fused), (host + "م", fused)])


@lru_cache(maxsize=500_000)
def with_copula(host: str, person: Person) -> Choice[str]:
    """خوبه 'it is good', کجاست 'where is it', خسته‌ام 'I am tired'."""
    is_open, ending = _ends_in_vowel(host), _COPULAS[person]
    if person is Person.SG3 and is_open:
        return _spelled([(host + "ست", 0.9), (host + "س", 0.1)])
    if person is Person.SG3 and _ends_in_silent_heh(host):
        forms = (attach(host, "ست"), f"{host} است", attach(host, "س"), attach(host, "اس"))
        return _spelled(zip(forms, (0.5, 0.3, 0.1, 0.1), strict=True))
    if _ends_in_silent_heh(host) or (host[-1] == "ی" and ending[0] == "ی"):
        return _spelled([(attach(host, "ا" + ending), 1)])
    return _spelled([(host + "ی" * (is_open and ending[0] == "ی") + ending, 1)])


@lru_cache(maxsize=100)
def with_classifier(number: str) -> Choice[str]:
    return _spelled([(f"{number} تا", 0.65), (attach(number, "تا"), 0.2), (number + "تا", 0.15)])


def with_definite(noun: str) -> str:
    """پسره 'the boy', آقاهه 'the man'."""
    if _ends_in_silent_heh(noun):
        return attach(noun, "هه")
    return noun + ("هه" if _ends_in_vowel(noun) else "ه")


def _then(options: Options, step: Callable[[str], Choice[str]]) -> Options:
    return [option for text, share in options for option in step(text).scaled(share)]


def _spelled(options: Options) -> Choice[str]:
    return Choice((" ".join(map(spell, text.split())), share) for text, share in options)
