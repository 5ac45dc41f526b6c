"""Saying a clause in the spoken register: each word's spoken form, and the clitics that fuse."""

from collections.abc import Callable
from random import Random

from persenrich.enrich.choice import Choice
from persenrich.enrich.clauses import Block, Clause
from persenrich.enrich.nominals import (
    preposition_with_clitic,
    spoken_nominal,
    with_also,
    with_classifier,
    with_clitic,
    with_copula,
    with_definite,
    with_object_marker,
)
from persenrich.enrich.tables import RATES, SPOKEN_WORDS, WORD_LISTS, table_cache
from persenrich.enrich.wording import (
    is_fixed,
    is_in_compound,
    is_numbered,
    join_phrases,
    reflexive_person,
    use_everyday_verbs,
)
from persenrich.enrich.words import PERSON_OF, Word, is_person, make_word
from persenrich.text import lexicon, spell
from persenrich.text.letters import ALPHABET
from persenrich.text.nouns import WRITTEN_CLITICS, analyze_nominal, without_ezafe
from persenrich.text.person import Person
from persenrich.text.verbs import EXISTS, VerbForm, analyze_verb, conjugate, conjugate_spoken

_NOMINAL = frozenset(("NOUN", "ADJ", "PRON"))
_CLITIC = "CLITIC"
_BY_CONTEXT = (*"در یک درمیان دیگر دیگری کمی اندکی آنکه اما همچنین همچنان".split(), "آن که")
_MOST_READINGS = 16
_LONGEST_CHAT = 9  # A longer clause is too formal for the definite ه.
_DEFINITE_ROLES = ("subject", "marked_object")
_REFLEXIVES = ("خود", "خویش")
# Only these words look at the word before them.
_LEANING = frozenset(("را", "مرا", "هم", "نیز", "آیا", *_REFLEXIVES, *PERSON_OF))


def speak(words: list[Word], clause: Clause, random: Random, rules: set[str]) -> list[str]:
    """The clause's words as they are said."""
    use_everyday_verbs(words, clause, random, rules)
    words = join_phrases(words)
    said: list[str] = []
    small_numbers, definite_hosts = WORD_LISTS["small_numbers"], _definite_hosts()
    for at, word in enumerate(words):
        text = word.text
        if (choice := _free_forms(word)) is None:
            may_lean = text in _LEANING or (word.verb and word.verb.verb is EXISTS)
            if may_lean and (rule := _lean(words, at, clause, said, random)):
                rules.add(rule)
                continue
            if _stays_written(words, at, clause):
                said.append(text)
                continue
        forms = choice or spoken_forms(word)
        text = forms.draw(random) if len(forms.options) > 1 else forms.last
        if text != word.text and is_in_compound(words, at):
            text = word.text
        if text != word.text:
            rules.add("spoken_verb" if word.verb else "spoken_word")
        said.append(text)
        if word.upos == "NOUN":
            if at and words[at - 1].text in small_numbers:
                _count(words, at, clause, said, random, rules)
            elif text in definite_hosts and not word.ezafe:
                _point_at(words, at, clause, said, random, rules)
    return said


@table_cache
def _free_forms(word: Word) -> Choice[str] | None:
    """`spoken_forms`, for the many words whose neighbours do not matter."""
    is_bound = word.text in _LEANING or word.text in _BY_CONTEXT or _needs_right_tag(word)
    if is_bound or (word.verb and (word.verb.verb is EXISTS or _is_also_nominal(word.text))):
        return None
    return spoken_forms(word)


def _needs_right_tag(word: Word) -> bool:
    """روی is 'on', but also 'zinc'; and دختران hides the Ezafe that دخترای must show."""
    is_listed = word.text not in ("در", "بسیار") and f"{word.text}/{word.upos}" in SPOKEN_WORDS
    return is_listed or _would_show_ezafe(word)


@table_cache
def _would_show_ezafe(word: Word) -> bool:
    if word.upos != "NOUN" or word.text.endswith(("ا", "ای")):
        return False
    return any(text.endswith(("ا", "ای")) for text, _ in spoken_forms(word).options)


def _is_ezafe_unsure(words: list[Word], at: int) -> bool:
    """Between two nouns only the sense tells: خداوند موسی را فرستاد 'God sent Moses'."""
    following = words[at + 1].upos if at + 1 < len(words) else ""
    if not words[at].ezafe:
        if following == "ADP":  # سخنانِ با وقار 'dignified words'
            return words[at + 1].text in ("با", "بی")
        return following in ("NOUN", "PROPN", "PRON", "ADJ")
    is_governed = at and (words[at - 1].ezafe or words[at - 1].upos == "ADP")
    return following not in ("ADJ", "PRON") and not is_governed


def _is_also_nominal(verb: str) -> bool:
    """شدید is 'you became', but also 'severe'."""
    return lexicon.has_tag(verb, "AJ") or lexicon.has_tag(verb, "N")


def _stays_written(words: list[Word], at: int, clause: Clause) -> bool:
    word = words[at]
    if not word.verb:
        if word in clause.doubted and _needs_right_tag(word):
            return True
        if _would_show_ezafe(word):
            return _is_ezafe_unsure(words, at)
        return word.text in _BY_CONTEXT and is_fixed(words, at, clause)
    is_doubted = not clause.is_link_sure if word is clause.verb else word in clause.doubted
    return is_doubted and word.verb.verb is not EXISTS


def _count(
    words: list[Word], at: int, clause: Clause, said: list[str], random: Random, rules: set[str]
) -> None:
    """سه تا بچه 'three children'; but not for a measure (ده رقمی) or a label (ماده پنج قانون)."""
    number, noun = words[at - 1 : at + 1]
    if (
        number.ezafe
        or not clause.doubted.isdisjoint((number, noun))
        or number.upos not in ("NUM", "DET")
    ):
        return
    if not _is_counted(noun.text):
        return
    first = at - 1
    while first > 1 and words[first - 1].text in ("و", "یا") and words[first - 2].upos == "NUM":
        first -= 2
    if first and ((before := words[first - 1]).ezafe or before.text == "تا" or is_numbered(before)):
        return
    if len(said) > 1 and " " not in said[-2] and random.random() < RATES["classifier"]:
        said[-2] = with_classifier(said[-2]).draw(random)
        rules.add("classifier")


@table_cache
def _is_counted(noun: str) -> bool:
    """A plain noun, and no measure or adjective made from one: دو خوابه 'two-bedroom'."""
    if noun in _definite_hosts():
        return noun not in WORD_LISTS["units"]
    is_derived = noun[-1] in "هی" and len(noun) > 3 and lexicon.has_tag(noun[:-1], "N")
    is_measure = noun in WORD_LISTS["months"] or not WORD_LISTS["units"].isdisjoint(
        (noun, noun[:-1])
    )
    return lexicon.has_tag(noun, "N") and not (is_derived or is_measure)


@table_cache
def _definite_hosts() -> frozenset[str]:
    return (WORD_LISTS["people"] | WORD_LISTS["things"]) - WORD_LISTS["never_definite"]


def _point_at(
    words: list[Word], at: int, clause: Clause, said: list[str], random: Random, rules: set[str]
) -> None:
    """The definite ه: اون پسره 'that boy', دزده رو گرفتن 'they caught the thief'."""
    noun, following = words[at], words[at + 1] if at + 1 < len(words) else None
    if (
        following is None
        or noun in clause.predicate
        or following.upos in ("NOUN", "PROPN", "CCONJ")
    ):
        return
    if noun in clause.doubted or (following.verb and following.verb.verb is EXISTS):
        return
    if at and words[at - 1].text in ("این", "آن", "همین", "همان"):
        rate = RATES["definite"] * (len(words) <= _LONGEST_CHAT)
    elif any(block.words[0] is noun and block.role in _DEFINITE_ROLES for block in clause.before):
        rate = RATES["bare_definite"] * (not clause.doubted and len(words) <= _LONGEST_CHAT)
    else:
        return
    if random.random() < rate:
        said[-1] = with_definite(said[-1])
        rules.add("definite")


def attach_object(clause: Clause, random: Random, rules: set[str]) -> None:
    """او را دیدم -> دیدمش 'I saw him'; or beside a topic: این لباس را دیدیش 'this dress, seen it?'.

    A compound verb hosts the pronoun on its first part: ولش کن.
    """
    if (at := clause.find("marked_object")) is None or not _hosts_object(clause):
        return
    _, words, head = clause.before[at]
    if len(words) == 2 and words[0].text in PERSON_OF:
        if words[0].text == "من" or random.random() >= RATES["object_on_verb"]:
            return
        clitic = make_word(words[0].text, _CLITIC)
        del clause.before[at]
    else:
        is_topic = at == 0 and head == 1 and words[0].text in ("این", "آن") and len(words) == 3
        if not is_topic or random.random() >= RATES["resuming_pronoun"]:
            return
        noun = words[head].text
        is_plural = analyze_nominal(noun).plural or (noun.endswith("ان") and is_person(words[head]))
        clitic = make_word("آن\u200cها" if is_plural else "آن", _CLITIC)
        rules.add("resuming_pronoun")
    if clause.predicate:
        clause.predicate += (clitic,)
    else:
        clause.after.insert(0, Block("fixed", (clitic,), 0))


def _hosts_object(clause: Clause) -> bool:
    predicate, form = clause.predicate, clause.form
    if predicate:
        is_bare = (
            len(predicate) == 1 and analyze_nominal(predicate[0].text).stem == predicate[0].text
        )
        return is_bare and predicate[0].upos in ("NOUN", "ADJ")
    # A form that ends in a vowel would need a consonant that writing has no habit for: می‌بینتش
    is_open = form.person is Person.SG3 and form.tense not in ("past", "imperfect")
    return (
        not is_open
        and form.tense != "imperative"
        and form.verb.lemma not in WORD_LISTS["bookish_verbs"]
    )


@table_cache
def spoken_forms(word: Word) -> Choice[str]:
    """What a word becomes on its own. Names stay as they are."""
    if word.verb:
        if listed := SPOKEN_WORDS.get(f"{word.text}/VERB"):
            return listed
        if (
            word.verb.verb.present.endswith("ای")
            and word.verb.verb.lemma in WORD_LISTS["bookish_verbs"]
        ):
            return Choice([(word.text, 1)])  # No one says می‌پیمایه.
        return spoken_verb(word.verb) if word.text not in ("است", "ست") else Choice([("هست", 1)])
    if word.upos == "PROPN":
        return Choice([(word.text, 1)])
    listed = SPOKEN_WORDS.get(f"{word.text}/{word.upos}") or SPOKEN_WORDS.get(word.text)
    if listed:
        return _carrying_ezafe(listed, word)
    if word.upos == "NUM" or word.digits:
        return _spoken_number(word.text)
    if (
        word.text.endswith("ند")
        and word.upos in ("VERB", "AUX", "ADJ", "NOUN")
        and word.text not in lexicon.words()
    ):
        stem = word.text[:-2].removesuffix("\u200cا")
        if lexicon.has_tag(stem, "AJ") and stem[-1] != "ی":
            return with_copula(stem, Person.PL3)  # معتقدند 'they are convinced'
    infinitive = next((f for f in analyze_verb(word.text) if f.tense == "infinitive"), None)
    if infinitive and infinitive.verb.everyday:
        return spoken_verb(infinitive)
    is_inflected = word.upos in (*_NOMINAL, "ADP", "ADV") and " " not in word.text
    if word.text.startswith("برای") and word.text[4:] in WRITTEN_CLITICS:
        return preposition_with_clitic("برای", Person(WRITTEN_CLITICS.index(word.text[4:])))
    if not is_inflected:
        return Choice([(word.text, 1)])
    return _carrying_ezafe(spoken_nominal(word.text), word)


def _spoken_number(text: str) -> Choice[str]:
    """پانصد و شانزده -> پونصد و شونزده. یک is یه only before a noun."""
    ways = [("", 1.0)]
    for part in text.split():
        listed = SPOKEN_WORDS.get(part) if part != "یک" and len(ways) < _MOST_READINGS else None
        options = listed.options if listed else [(part, 1.0)]
        ways = [(f"{way} {said}", share * rate) for way, share in ways for said, rate in options]
    return Choice((way.lstrip(), share) for way, share in ways)


def _carrying_ezafe(forms: Choice[str], word: Word) -> Choice[str]:
    """A stand-in that ends in a vowel must write the Ezafe: پدرِ -> بابای, دخترانِ -> دخترای."""
    if not word.ezafe or word.upos != "NOUN" or word.text.endswith("ا"):
        return forms
    return Choice((text + "ی" * (text[-1] == "ا"), share) for text, share in forms.options)


@table_cache
def spoken_verb(form: VerbForm) -> Choice[str]:
    """می‌روند -> می‌رن 'they go'; بخواهیم -> بخوایم 'that we want'."""
    form = form._replace(colloquial=False)
    options = list(conjugate_spoken(form))
    if form.verb.past == "شد" and form.tense == "bare" and not form.negated:
        prefixed = conjugate_spoken(form._replace(tense="subjunctive"))
        options += [(text, 6 * share) for text, share in prefixed]
    if form.verb == EXISTS and form.person is Person.SG3:
        options.append((conjugate(form)[:-1], RATES["rival_nis"]))  # نیس for نیست 'is not'
    if form.verb.lemma == "برداشت":
        options += [("و" + text[1:], RATES["rival_var"] * share) for text, share in options]
    if form.tense == "perfect" and form.person is not Person.SG3:
        options.append((conjugate(form), RATES["rival_written_perfect"]))
    return Choice((spell(text), share) for text, share in options)


def _lean(
    words: list[Word], at: int, clause: Clause, said: list[str], random: Random
) -> str | None:
    """Say a word that fuses with the one before or depends on it, and name the rule used."""
    word, previous = words[at], words[at - 1] if at else None
    text = word.text
    if text == "مرا":
        said.append(with_object_marker("من").draw(random))
        return "object_marker"
    if text == "آیا":
        return "spoken_word"  # Speech asks by intonation alone.
    if text in _REFLEXIVES and word.upos != "PROPN" and not word.ezafe:
        if (subject := reflexive_person(words, at, clause)) is None or _keeps_self(
            words, at, clause
        ):
            return None
        owned = previous if previous and previous.ezafe and _may_host(words, at, clause) else None
        # برای خود is برای خودش; براش would be for someone else.
        may_fuse = owned and owned.upos != "ADP" and random.random() < RATES["reflexive_clitic"]
        if not (owned and may_fuse and _cliticize(owned, subject, said, random)):
            said.append(with_clitic("خود", subject).draw(random))
        return "pronoun_clitic"
    if previous is None or not said:
        return None
    if word.upos == _CLITIC:
        _fuse(said, lambda host: with_clitic(host, PERSON_OF[text]), random)
        return "object_clitic"
    if text == "را":
        if previous.upos == "PROPN" or previous.verb or said[-1][-1] not in ALPHABET:
            said.append("رو")
        else:
            _fuse(said, with_object_marker, random)
        return "object_marker"
    if said[-1][-1] not in ALPHABET[:-1]:
        return None  # A Latin word, or a final hamza.
    if previous.upos == "PROPN" and not word.verb:
        return None
    if text in ("هم", "نیز") and previous.upos in (*_NOMINAL, "ADV"):
        if sum(other.text == "هم" for other in words) > 1:
            return None  # هم این هم آن 'both this and that'
        if previous.ezafe or word.upos in ("PRON", "NOUN") or word in clause.doubted:
            return None  # کنارِ هم 'beside each other'
        _fuse(said, with_also, random)
        return "also_clitic"
    if word.verb and word.verb.verb is EXISTS:
        return "copula_clitic" if _fuse_copula(word, previous, said, random) else None
    is_pronoun = text in PERSON_OF and word.upos == "PRON"
    if is_pronoun and random.random() < RATES["pronoun_clitic"] and _may_host(words, at, clause):
        return "pronoun_clitic" if _cliticize(previous, PERSON_OF[text], said, random) else None
    return None


def _keeps_self(words: list[Word], at: int, clause: Clause) -> bool:
    """خود به خود 'by itself', به خودیِ خود 'in itself', and خودِ علی 'Ali himself'."""
    near = [word.text for word in words[max(at - 2, 0) : at + 3]]
    if (near.count("خود") > 1 and "به" in near) or "خودی" in near:
        return True
    if words[at] in clause.doubted and at + 1 < len(words) and words[at + 1].upos == "NOUN":
        return True  # It may have an Ezafe: مانندِ خودِ کتاب
    is_free = not at or not (words[at - 1].ezafe or words[at - 1].upos == "ADP")
    if not is_free or at + 1 == len(words):
        return False
    after = words[at + 1]
    is_compound = after.upos in ("NOUN", "ADJ") and "خود" + after.text in lexicon.spellings()
    return is_compound or after.upos in ("PROPN", "DET")


def _may_host(words: list[Word], at: int, clause: Clause) -> bool:
    """Whether the pronoun here surely belongs to the word before it, and ends their phrase."""
    host, following = words[at - 1], words[at + 1].text if at + 1 < len(words) else ""
    if host.text in WORD_LISTS["never_hosts"] or words[at].ezafe or " " in host.text:
        return False
    if following in ("و", "یا", "که", "چه"):
        return False
    if words[at].text not in _REFLEXIVES and words[at] in clause.doubted:
        return False
    if words[at].text == "تو" and following and words[at + 1].upos == "NOUN":
        return False  # In speech it is also 'in'.
    if host.upos != "ADP" and (
        host in clause.doubted or analyze_nominal(host.text).owner is not None
    ):
        return False
    if following and words[at + 1].upos == "PROPN" and host.upos != "ADP":
        return False  # نامِ من، علی
    if following and _leans_forward(words[at], words[at + 1], clause):
        return False
    start = at - 1
    while start and words[start - 1].ezafe and words[start - 1].upos != "ADP":
        start -= 1
    # No object begins with a preposition: با جملاتِ مهرآمیز او را is two phrases.
    opener = host if host.upos == "ADP" or not start else words[start - 1]
    is_governed = opener.upos == "ADP" and opener.text != "را"
    if words[at].text in _REFLEXIVES and following and words[at + 1].upos == "NOUN":
        return is_governed  # دویدن خود ورزش است 'running is itself a sport'
    if (
        following == "را"
        and words[at].text.startswith("آن")
        and (host.upos == "ADJ" or host.text.endswith("دن"))
    ):
        return False  # More often the object of the verb: پس از سرد شدن آن را ببرید
    if following == "را" and words[at].text == "آن" and start == len(clause.opener):
        return False  # The host may be the subject: باد آن را برد 'the wind took it'.
    return following != "را" or not is_governed


def _leans_forward(pronoun: Word, after: Word, clause: Clause) -> bool:
    """ما ایرانیان 'we Iranians'; بهتر از آن است که 'it is better than that...'."""
    if pronoun.text in _REFLEXIVES:
        return False
    form = clause.known_form
    is_agreeing = form and not form.person.is_third and PERSON_OF[pronoun.text] is form.person
    if is_agreeing and clause.doubted and after.upos == "NOUN" and clause.find("subject") is None:
        return True  # It may be the subject: سلام دوستِ عزیز ما پول را فرستادیم
    if pronoun.text == "آن" and after.upos == "NOUN":
        return after not in clause.predicate  # به آن نام 'by that name'
    if pronoun.text == "آن" and after.verb:
        return after.verb.verb.past in ("بود", "شد")
    is_group = after.text.endswith(("ان", "ها")) or is_person(after)
    if pronoun.text in ("ما", "شما") and after.upos in ("NOUN", "ADJ") and is_group:
        return True
    return after.upos == "ADJ" and after not in clause.predicate


def _stands_alone(word: Word, said: list[str]) -> bool:
    """Whether the last thing said is this word, with nothing fused to it."""
    return any(said[-1] == option for option, _ in spoken_forms(word).options)


def _fuse(said: list[str], rule: Callable[[str], Choice[str]], random: Random) -> None:
    before, space, host = said[-1].rpartition(" ")
    said[-1] = before + space + rule(host).draw(random)


def _cliticize(host: Word, person: Person, said: list[str], random: Random) -> bool:
    """به شما -> بهتون 'to you'; کتابِ من -> کتابم 'my book'."""
    if host.upos == "ADP" and host.text in WORD_LISTS["clitic_prepositions"]:
        if not _stands_alone(host, said):
            return False
        said[-1] = preposition_with_clitic(host.text, person).draw(random)
    elif host.ezafe and host.upos in _NOMINAL:
        if without_ezafe(host.text) != host.text or (
            said[-1].endswith("ای") and host.text[-1] != "ی"
        ):
            said[-1] = said[-1].removesuffix("ی")
        _fuse(said, lambda text: with_clitic(text, person), random)
    else:
        return False
    return True


def _fuse_copula(copula: Word, host: Word, said: list[str], random: Random) -> bool:
    assert copula.verb
    person = copula.verb.person
    if (
        copula.verb.negated
        or host.verb
        or host.text in WRITTEN_CLITICS  # خانه شان است, typed apart
        or host.upos in ("ADP", "CCONJ", "SCONJ")
        or host.text.rpartition(" ")[2] in ("هم", "نیز", "نه")
        or (host.upos in ("PROPN", "PRON") and person is not Person.SG3)
    ):
        return False
    if person is Person.SG3:
        rate = RATES["copula_clitic"] if copula.text != "هست" else 0
    else:
        is_clear = host.upos != "NOUN" and host.text[-1] != "ی"
        # دانا هستند would become the plural دانان.
        is_clear &= not (host.upos == "ADJ" and host.text[-1] == "ا" and host.text != "تنها")
        rate = RATES["personal_copula_clitic"] * is_clear
    if random.random() >= rate:
        return False
    _fuse(said, lambda text: with_copula(text, person), random)
    return True
