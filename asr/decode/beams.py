"""A hypothesis, and how it is scored as it grows. Both engines score with these kernels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.decode.letter_model import BOUNDARY
from asr.decode.lexicon import OUTSIDE, ROOT, Lexicon, follow
from asr.decode.settings import RAREST_AFTER_GAP, TYPICAL_WORD_LENGTH
from asr.lm.table import END, UNKNOWN, NgramTable, advance
from asr.runtime.jit import bare_kernel

# Probabilities are kept as they are, not as logarithms, so that merging hypotheses is an addition.
# They are rescaled at each frame, and this bound on a step's logarithm keeps them in range.
MAX_LOG_STEP = 230.0

BEAM = np.dtype(
    [
        ("mass", np.float64),  # Acoustic probability, times the scores of finished words.
        ("promise", np.float64),  # The factor for the unfinished word. Ranks are mass * promise.
        ("lm_score", np.float64),  # The logarithm of the finished words' part in the mass.
        ("text", np.uint64),  # A hash of the finished words.
        ("part", np.uint64),  # A hash of the unfinished word.
        ("history", np.uint64),  # A hash of what can still change the score of later words.
        ("last", np.int32),  # The token of the last frame.
        ("state", np.int32),  # In the language model.
        ("node", np.int32),  # The unfinished word: in the lexicon,
        ("length", np.int32),  # in letters,
        ("context", np.int32),  # as a context of the spelling model,
        ("spelled", np.float32),  # and its log10 probability there.
        ("trail", np.int32),  # The last step that was recorded.
        ("end", np.int32),  # The frame after the last letter.
        ("advance", np.float32),  # The log10 probability that the flat penalty charges at a gap.
        ("has_gap", np.bool_),  # Whether the unfinished word went on past a space.
        ("stepped", np.bool_),  # Whether `last` is a step that has yet to be recorded.
    ],
    align=True,
)


class Rules(NamedTuple):
    """The settings, in the form that the kernels use."""

    flat_penalty: bool
    lm_weight: float  # Takes a log10 probability to a weighted natural logarithm.
    word_bonus: float
    letter_bonus: float
    unknown_offset: float
    unknown_log_prob: float  # The unigram of `<unk>`.
    hotword_weight: float
    forget: np.uint64  # Multiplying by this as often as the model has context words gives 0.
    width: int
    beam_floor: float  # As a share of the best rank.
    likely_token: float  # A token with this probability is always tried,
    faint_token: float  # and one below this never.
    recombine: bool  # Whether to keep only the best of the hypotheses that share a future.


@bare_kernel
def scramble(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ (value >> np.uint64(29))


@bare_kernel
def factor(log_score: float) -> float:
    return math.exp(min(max(log_score, -MAX_LOG_STEP), MAX_LOG_STEP))


@bare_kernel
def add_letter(beam: np.void, letter: int, lexicon: Lexicon, rules: Rules) -> None:
    beam["node"] = follow(lexicon.nodes, beam["node"], letter)
    beam["length"] += 1
    if not rules.flat_penalty:
        log_prob, size, contexts = lexicon.spelling
        entry = beam["context"] * size + letter
        known = beam["node"] != OUTSIDE
        beam["spelled"] = (
            lexicon.nodes[beam["node"]]["spelled"] if known else beam["spelled"] + log_prob[entry]
        )
        beam["context"] = np.uint32(entry) % np.uint32(contexts)


@bare_kernel
def cross_gap(beam: np.void, gap: int, lexicon: Lexicon) -> None:
    """Comes before `gap` is added as a letter, which some known word must allow."""
    node = lexicon.nodes[follow(lexicon.nodes, beam["node"], gap)]
    beam["advance"], beam["has_gap"] = max(node["look_ahead"], RAREST_AFTER_GAP), True
    beam["length"] -= 1


@bare_kernel
def _length_bonus(beam: np.void, rules: Rules) -> float:
    return rules.word_bonus + rules.letter_bonus * float(beam["length"])


@bare_kernel
def promise(beam: np.void, lexicon: Lexicon, rules: Rules) -> float:
    score = log_promise(beam, lexicon, rules)
    return factor(score) if score != 0 else 1.0


@bare_kernel
def log_promise(beam: np.void, lexicon: Lexicon, rules: Rules) -> float:
    """What an unfinished word counts for, until the language model can score it."""
    if beam["length"] == 0:
        return 0.0
    known = beam["node"] != OUTSIDE
    score = rules.hotword_weight * lexicon.nodes[beam["node"]]["hotword"] if known else 0.0
    if not rules.flat_penalty:
        log_prob = rules.unknown_offset + beam["spelled"]
        if known:
            log_prob = max(log_prob, lexicon.nodes[beam["node"]]["look_ahead"])
        score += rules.lm_weight * log_prob + _length_bonus(beam, rules)
    else:
        if not known:
            score = rules.unknown_offset * max(1.0, beam["length"] / TYPICAL_WORD_LENGTH)
        if beam["has_gap"]:
            score += rules.lm_weight * beam["advance"] + (0.0 if known else rules.unknown_offset)
    return score


@bare_kernel
def own_score(beam: np.void, lexicon: Lexicon, rules: Rules) -> tuple[float, int]:
    """What the word as it stands scores besides its n-gram, and its id in the language model."""
    word, is_hot, log_prob = UNKNOWN, False, 0.0
    if beam["node"] != OUTSIDE:
        node = lexicon.nodes[beam["node"]]
        word, is_hot = node["word"], node["hotword"] == 1
    if word == UNKNOWN:
        log_prob = rules.unknown_offset
        if not rules.flat_penalty:
            # The spelling model takes the place of the unigram; the context's backoffs stay.
            ending = lexicon.spelling.log_prob[beam["context"] * lexicon.spelling.size + BOUNDARY]
            log_prob += beam["spelled"] + ending - rules.unknown_log_prob
        elif beam["has_gap"] and not is_hot:  # It will be written as two words.
            log_prob += rules.unknown_offset + rules.unknown_log_prob
    bonus = _length_bonus(beam, rules) + (rules.hotword_weight if is_hot else 0.0)
    return bonus + rules.lm_weight * log_prob, word


@bare_kernel
def word_score(
    beam: np.void, lexicon: Lexicon, table: NgramTable, rules: Rules
) -> tuple[float, int]:
    """The weighted score of the unfinished word as it stands, and the model's state after it."""
    score, word = own_score(beam, lexicon, rules)
    log_prob, state = advance(table, beam["state"], word)
    return score + rules.lm_weight * log_prob, state


@bare_kernel
def score_spelling(
    letters: bytes, gap: int, spare: NDArray[np.void], lexicon: Lexicon, rules: Rules
) -> tuple[float, float, int]:
    """`log_promise` and `own_score` of a word, for a search that keeps no beams of our kind.

    `letters` has their codes as UTF-32-LE. `spare` is two beams, of which the first is empty.
    """
    spare[1] = spare[0]
    beam = spare[1]
    for at in range(0, len(letters), 4):
        letter = letters[at] | letters[at + 1] << 8 | letters[at + 2] << 16
        if letter == gap:
            if follow(lexicon.nodes, beam["node"], gap) == OUTSIDE:
                return -math.inf, -math.inf, UNKNOWN
            cross_gap(beam, gap, lexicon)
        add_letter(beam, letter, lexicon, rules)
    score, word = own_score(beam, lexicon, rules)
    return log_promise(beam, lexicon, rules), score, word


@bare_kernel
def finish_word(beam: np.void, score: float, state: int, rules: Rules) -> None:
    """Move on to an empty word. The caller puts `score` into the mass."""
    beam["lm_score"] += score
    beam["state"] = state
    beam["text"] = scramble(beam["text"] + beam["part"])
    if rules.flat_penalty:
        beam["history"] = beam["history"] * rules.forget + scramble(beam["part"])
    else:
        beam["history"] = scramble(np.uint64(state))
    beam["part"] = beam["length"] = beam["context"] = beam["spelled"] = 0
    beam["node"], beam["has_gap"] = ROOT, False


@bare_kernel
def sentence_end_score(beam: np.void, table: NgramTable, rules: Rules) -> float:
    return rules.lm_weight * advance(table, beam["state"], END)[0]
