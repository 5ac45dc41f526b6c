"""Nouns, adjectives and pronouns in speech: plurals, clitics, and the raising of ان to ون."""

from collections.abc import Callable, Iterable

from persenrich.enrich.choice import Choice
from persenrich.enrich.tables import PHRASES, RATES, SHARES, SPOKEN_WORDS, WORD_LISTS, table_cache
from persenrich.text import lexicon, spell
from persenrich.text.letters import ZWNJ, attach
from persenrich.text.nouns import SPOKEN_CLITICS, analyze_nominal, without_ezafe
from persenrich.text.person import Person

_COPULAS = ("م", "ی", "ه", "یم", "ین", "ن")
_PREPOSITION_HOSTS = {"با": "host_with", "برای": "host_for", "در": "host_in"}

Options = Iterable[tuple[str, float]]


@table_cache
def spoken_nominal(word: str) -> Choice[str]:
    """کتاب‌هایشان -> کتاباشون or کتاب‌هاشون 'their books'; خانه‌ها -> خونه‌ها 'houses'."""
    if word in SPOKEN_WORDS:
        return SPOKEN_WORDS[word]
    stem, plural, ending, owner = analyze_nominal(word)
    if plural and stem not in lexicon.words() and f"{stem}ه" in lexicon.words():
        return Choice([(word, 1)])  # بچها is how بچه‌ها is often typed.
    if (
        owner is not None
        and not plural
        and ends_in_silent_heh(stem)
        and ZWNJ not in word[len(stem) :]
    ):
        return Choice([(word, 1)])  # درجهت is در جهت typed as one word, and no 'your degree'.
    if owner is not None and not plural and _only_ends_like_clitic(word, stem):
        return Choice([(word, 1)])
    options: Options = _spoken_stems(stem)
    if ending and not plural and stem in WORD_LISTS["inflecting"]:
        options = [(text, share) for text, share in options if text[-1] == stem[-1]] or [(stem, 1)]
    if plural:
        options = _then(options, with_plural)
    if ending:
        options = [(text + ending, share) for text, share in options]
    if owner is not None:
        options = _then(options, lambda host: with_clitic(host, owner))
    if word.endswith("ان") and len(word) > 4 and word[:-2] in WORD_LISTS["people"]:
        rate = RATES["people_plural"]
        plurals = _then(_spoken_stems(word[:-2]), with_plural)
        options = [(word, 1 - rate), *((text, share * rate) for text, share in plurals)]
    return _spelled(options)


def _only_ends_like_clitic(word: str, stem: str) -> bool:
    """علایم 'signs' is another spelling of علائم, and no 'my علا'."""
    if word[:-1] != stem + "ی":
        return False
    return f"{stem}ئ{word[-1]}" in lexicon.words() and stem not in WORD_LISTS["owned"]


def _spoken_stems(stem: str) -> Options:
    if stem in WORD_LISTS["raised_stems"]:
        before, _, after = stem.replace("خوان", "خان").rpartition(
            "ام" if stem.endswith("ام") else "ان"
        )
        raised = before + ("وم" if stem.endswith("ام") else "ون") + after
        rate = RATES["raised_stem"]
        return [(raised.replace("میهم", "مهم"), rate), (stem, 1 - rate)]
    if stem in SPOKEN_WORDS and stem in WORD_LISTS["inflecting"]:
        return SPOKEN_WORDS[stem].options
    return [(stem, 1.0)]


def ends_in_vowel(word: str) -> bool:
    return word[-1] in "اوآ" and word.rpartition(ZWNJ)[2] not in WORD_LISTS["sounded_vav"]


def ends_in_silent_heh(word: str) -> bool:
    return (
        word[-1] == "ه"
        and word[-2:] != "اه"
        and word.rpartition(ZWNJ)[2] not in WORD_LISTS["sounded_heh"]
    )


@table_cache
def with_plural(stem: str) -> Choice[str]:
    """ها loses its h after a consonant: کتابا 'books'."""
    is_full = ends_in_vowel(stem) or stem[-1] == "ه" or stem in WORD_LISTS["full_plurals"]
    is_full = is_full or stem + "ا" in lexicon.words()  # بالا is 'up', not 'wings'.
    short = 0 if is_full else RATES["short_plural"]
    return Choice([(attach(stem, "ها"), 1 - short), (stem + "ا", short)])


@table_cache
def with_clitic(host: str, person: Person) -> Choice[str]:
    """کتابم 'my book', پاش 'his foot', خونه‌مون 'our house'."""
    clitic = SPOKEN_CLITICS[person]
    if not ends_in_silent_heh(host):
        return _spelled([(host + clitic, 1)])
    if person.is_plural:
        return _spelled([(attach(host, clitic), 1)])
    long, short = attach(host, "ا" + clitic), attach(host, clitic)
    fused = host[:-1] + clitic
    if len(host) <= 3 or fused in lexicon.words():
        fused = short  # خانه would become خانم 'lady'.
    return _rivals("clitic_after_heh", long=long, short=short, fused=fused)


@table_cache
def preposition_with_clitic(preposition: str, person: Person) -> Choice[str]:
    """بهتون 'to you', باهاش 'with him', برام 'for me'."""
    hosts = PHRASES.get(_PREPOSITION_HOSTS.get(preposition, ""))
    hosts = hosts or Choice([(without_ezafe(preposition), 1)])
    return Choice(_then(hosts.options, lambda host: with_clitic(host, person)))


@table_cache
def with_object_marker(host: str) -> Choice[str]:
    """را is رو, or just و after a consonant: کتابو, کتاب رو; منو 'me'."""
    if ends_in_vowel(host) or ends_in_silent_heh(host):
        fused = RATES["ra_after_vowel"] if ends_in_vowel(host) else 0
        return _spelled([(f"{host} رو", 1 - fused), (host + "رو", fused)])
    if host in WORD_LISTS["ra_hosts"]:
        fused = RATES["ra_after_pronoun"]
    else:
        is_owned = host.endswith((*SPOKEN_CLITICS[: Person.PL1], "ون"))
        fused = RATES["ra_after_clitic" if is_owned else "ra_after_consonant"]
    return _spelled([(f"{host} رو", 1 - fused), (host + "و", fused)])


@table_cache
def with_also(host: str) -> Choice[str]:
    """هم 'also' loses its h after a consonant: منم 'me too'."""
    if ends_in_vowel(host) or ends_in_silent_heh(host) or host[-1] in "یم":
        return Choice([(f"{host} هم", 1)])  # دیگه‌ایم would be 'we are other'.
    fused = RATES[
        "also_after_pronoun" if host in WORD_LISTS["also_hosts"] else "also_after_consonant"
    ]
    return _spelled([(f"{host} هم", 1 - fused), (host + "م", fused)])


@table_cache
def with_copula(host: str, person: Person) -> Choice[str]:
    """خوبه 'it is good', کجاست 'where is it', خسته‌ام 'I am tired'."""
    is_open, ending = ends_in_vowel(host), _COPULAS[person]
    if person is Person.SG3 and host in ("تو", "دو"):
        return Choice([(host + "ئه", 1)])  # دوست would be 'friend'.
    if person is Person.SG3 and is_open:
        short = RATES["short_copula"]
        return _spelled([(host + "ست", 1 - short), (host + "س", short)])
    if person is Person.SG3 and ends_in_silent_heh(host):
        forms = {"st": attach(host, "ست"), "s": attach(host, "س"), "as": attach(host, "اس")}
        return _rivals("copula_after_heh", apart=f"{host} است", **forms)
    if ends_in_silent_heh(host) or (host[-1] == "ی" and ending[0] == "ی"):
        return _spelled([(attach(host, "ا" + ending), 1)])
    return _spelled([(host + "ی" * (is_open and ending[0] == "ی") + ending, 1)])


@table_cache
def with_classifier(number: str) -> Choice[str]:
    return _rivals(
        "classifier", apart=f"{number} تا", half_space=attach(number, "تا"), joined=number + "تا"
    )


def with_definite(noun: str) -> str:
    """پسره 'the boy', آقاهه 'the man'."""
    if ends_in_silent_heh(noun):
        return attach(noun, "هه")
    return noun + ("هه" if ends_in_vowel(noun) else "ه")


def _then(options: Options, step: Callable[[str], Choice[str]]) -> Options:
    return [option for text, share in options for option in step(text).scaled(share)]


def _rivals(name: str, **spellings: str) -> Choice[str]:
    return _spelled((spellings[label], share) for label, share in SHARES[name].options)


def _spelled(options: Options) -> Choice[str]:
    return Choice((" ".join(map(spell, text.split())), share) for text, share in options)
