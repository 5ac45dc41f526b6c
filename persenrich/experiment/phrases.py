"""How firmly each word of running speech holds on to the next, for breaking subtitles.

Word lists settle the function words, since recognised speech has errors that mislead a parser.
The parser adds Ezafe, light verbs and the ends of clauses.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from asr.data.cues import BETWEEN_CLAUSES, BETWEEN_PHRASES, INSIDE_PHRASE, TimedWord, ends_sentence
from persenrich.syntax import Tree, load_parser
from persenrich.text import normalize
from persenrich.text.letters import ALPHABET
from persenrich.text.verbs import analyze_verb

_FIXED = 2 * INSIDE_PHRASE  # Where a phrase too long for a cue breaks last.
_AFTER_CONJUNCTION = 4 * BETWEEN_PHRASES
_SENTENCE_PAUSE = 1.0  # Seconds.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Prepositions and prefixes: به / خانه (to / the house), می / رود (is / going).
_LEADS = _words(
    "از به با در بر برای بدون بی جز توی روی سوی واسه واسه‌ی درباره درباره‌ی مثل مانند طبق "
    "توسط علیه می نمی هر هیچ"
)
# The object marker, clitics and suffixes that were heard apart: کتاب / را (the book).
_FOLLOWS = _words("را رو نیز ها های هایی تر ترین ای ام اش ایم اید اند است")
# The first word of each compound preposition and conjunction, by its second.
_COMPOUNDS = {
    # در حالی / که (while), برای این / که (because)
    "که": _words(
        "این آن اون همین حالی صورتی طوری وقتی زمانی هنگامی موقعی مادامی جایی آنجا آنجایی اونجایی "
        "گونه‌ای نحوی قدری حدی شرطی محضی چون چرا چنان همچنان طور جور جوری همان‌طور همین‌طور "
        "همانطور همینطور همون‌طور همونطور همین‌جور همینجور حالا"
    ),
    # بعد / از (after)
    "از": _words("بعد قبل پس پیش غیر بیش بیشتر کمتر خارج جدا گذشته اعم ناشی یکی بعضی برخی"),
    # راجع / به (about)
    "به": _words("راجع نسبت توجه مربوط بنا نزدیک شبیه بسته"),
    "با": _words("همراه رابطه ارتباط مقایسه مطابق همزمان هم‌زمان"),
    "بر": _words("علاوه بنا مبنی افزون"),
    "چه": _words("اگر چنان آن"),
    "تنها": _words("نه"),
    # به خاطر / اینکه (because), به همین / دلیل (therefore)
    **dict.fromkeys(
        ("اینکه", "این‌که", "آنکه", "آن‌که", "این", "آن"),
        _words("خاطر دلیل علت وجود محض جای شرط منظور رغم علی‌رغم ضمن مگر"),
    ),
    **dict.fromkeys(("دلیل", "خاطر", "علت", "حال", "ترتیب", "وجود"), _words("این همین")),
}
_CONJUNCTIONS = _words("و یا که اما ولی اگر اگه چون تا زیرا بلکه وقتی اینکه این‌که")
_LIGHT_VERBS = _words("کرد شد زد داد گرفت داشت خورد کشید نمود")
_WORD_PARTS = _words("fixed flat compound goeswith aux cop det nummod case")
_VERBAL = ("VERB", "AUX")


def phrase_bonds(words: Sequence[TimedWord]) -> list[float]:
    """The cost of a break between each word and the next. Words may carry punctuation."""
    texts = [word.text for word in words]
    if set(ALPHABET).isdisjoint("".join(texts)):
        return [BETWEEN_PHRASES] * (len(words) - 1)
    forms = ["".join(normalize(text).split()[-1:]) or text for text in texts]
    edges = [0, *_sentence_starts(words), len(words)]
    trees = load_parser().parse([forms[start:stop] for start, stop in pairwise(edges)])
    parsed = [bond for tree in trees for bond in (*_in_tree(tree), BETWEEN_CLAUSES)]
    return [_listed(*pair, bond) for pair, bond in zip(pairwise(forms), parsed, strict=False)]


def _sentence_starts(words: Sequence[TimedWord]) -> Iterator[int]:
    for place, (word, following) in enumerate(pairwise(words), 1):
        if ends_sentence(word.text) or following.start - word.end > _SENTENCE_PAUSE:
            yield place


def _listed(word: str, following: str, parsed: float) -> float:
    if word in _LEADS or following in _FOLLOWS or word in _COMPOUNDS.get(following, ()):
        return _FIXED
    return max(parsed, _AFTER_CONJUNCTION) if word in _CONJUNCTIONS else parsed


def _in_tree(tree: Tree) -> Iterator[float]:
    relations, tags = tree.universal_relations(), tree.upos
    for word, following in pairwise(range(len(tree))):
        is_part = any(
            tree.heads[part] - 1 == whole and relations[part] in _WORD_PARTS
            for part, whole in ((word, following), (following, word))
        )
        # کمک / کرد (helped), سه / سبد (three baskets), کتابِ / من (my book)
        if is_part or tree.ezafe[word] or _is_compound_verb(tree, word):
            yield 1.2 * INSIDE_PHRASE
        elif tree.chunks[following].startswith("I-") or tree.chunks[word].endswith("-PP"):
            yield INSIDE_PHRASE
        elif _is_in_number(tree, word) or _is_in_number(tree, word - 1):
            yield INSIDE_PHRASE  # بیست / و سه (twenty-three)
        elif tags[word] in _VERBAL and tags[following] not in _VERBAL:
            yield BETWEEN_CLAUSES
        elif tree.forms[following] in ("هم", "که"):  # من / هم (I too), مردی / که (a man who)
            yield _AFTER_CONJUNCTION
        else:
            yield BETWEEN_PHRASES / 2 if tree.forms[following] in _CONJUNCTIONS else BETWEEN_PHRASES


def _is_in_number(tree: Tree, word: int) -> bool:
    """Whether this word and the next two are a number, و and a number."""
    return word >= 0 and tree.upos[word : word + 3] == ["NUM", "CCONJ", "NUM"]


def _is_compound_verb(tree: Tree, word: int) -> bool:
    readings = analyze_verb(tree.forms[word + 1]) if tree.upos[word] in ("NOUN", "ADJ") else ()
    return any(reading.verb.past in _LIGHT_VERBS for reading in readings)
