"""CTC prefix beam search, a frame at a time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asr.decode.beams import (
    Rules,
    add_letter,
    cross_gap,
    factor,
    finish_word,
    promise,
    scramble,
    sentence_end_score,
    word_score,
)
from asr.decode.hearing import survey
from asr.decode.lexicon import OUTSIDE, Lexicon, follow
from asr.decode.settings import FAINTEST_GAP
from asr.lm.table import NgramTable
from asr.runtime.jit import bare_kernel

Records = NDArray[np.void]

TOKEN = np.dtype(
    [
        ("hash", np.uint64),  # Writing the token takes a word's hash h to h * shift + hash.
        ("shift", np.uint64),
        ("first", np.int32),  # Its letters are letters[first:stop].
        ("stop", np.int32),
        ("twin", np.int32),  # A token that is heard alike but goes on with the word, or 0.
        ("starts_word", np.bool_),
        ("is_twin", np.bool_),  # If so, its first letter is the gap.
    ],
    align=True,
)


class Tokens(NamedTuple):
    """The alphabet's tokens, their twins, and then one that ends the utterance."""

    records: Records
    letters: NDArray[np.int64]
    blank: int


class Buffers(NamedTuple):
    beams: Records  # Two rows, which take turns to hold the last frame's beams and this one's.
    ranks: NDArray[np.float64]  # Of each beam of this frame.
    live: NDArray[np.int32]  # Two rows: the beams that are still in the running.
    standing: NDArray[np.float64]  # The rank of each live beam of the last frame, in their order.
    chosen: NDArray[np.int32]  # Scratch space, for those that are to be extended.
    scratch: NDArray[np.float64]  # Two rows, for finding the cutoff.
    slots: NDArray[np.int64]  # A hash table that is never cleared: see `Progress.serial`.
    trail: Records


class Progress(NamedTuple):
    frame: int
    row: int  # Which row of the buffers holds the beams.
    alive: int  # How many of them are live.
    steps: int  # Of the trail that are in use.
    serial: int  # Slots hold serial numbers, and those below the current one are stale.
    log_scale: float  # Of what has been divided out of the masses.
    silent: bool  # Whether the last frame had nothing to try but the blank.


@bare_kernel
def search(
    probabilities: NDArray[np.float32],
    origin: int,
    stop: int,
    ends_sentence: bool,
    at: Progress,
    work: Buffers,
    tokens: Tokens,
    lexicon: Lexicon,
    table: NgramTable,
    rules: Rules,
) -> Progress:
    """Go on until frame `stop`, or until the trail is full.

    The `probabilities` begin at frame `origin`. One frame past their last ends every word.
    """
    frame, row, count, steps, serial, log_scale, silent = at
    clear = 1 - rules.faint_token / 2  # A blank this likely leaves no other token worth trying.
    while frame < stop and steps + rules.width <= len(work.trail):
        now = frame - origin
        ending = now == len(probabilities)
        best, chance, rivals, least = len(tokens.records) - 1, 1.0, 0, 0.0
        if not ending:
            best = tokens.blank
            if probabilities[now, best] < clear:
                best, rivals, least = survey(probabilities, now, rules)
            chance = probabilities[now, best]
        log_scale += math.log(chance)
        was_silent, silent = silent, best == tokens.blank and rivals == 0
        if silent and was_silent:  # Every beam goes on as it is.
            frame += 1
            continue

        made, kept, floor, token, weight, column = 0, 0, 0.0, best, 1.0, -1
        while True:
            # pyctcdecode merges before it prunes, and so must the search that is to match it.
            skip = 0.0 if rules.flat_penalty else floor / weight
            first = made
            made = _extend(
                work, row, count, token, weight, skip, made, serial, tokens, lexicon, table, rules
            )
            for index in range(first, made if ending and ends_sentence else first):
                beam = work.beams[1 - row, index]
                score = sentence_end_score(beam, table, rules)
                beam["lm_score"] += score
                beam["mass"] *= factor(score)
            kept, floor = _admit(work, 1 - row, first, made, kept, floor, rules.beam_floor)
            twin = tokens.records[token]["twin"]
            if twin and not tokens.records[best]["starts_word"]:
                twin *= probabilities[now, token] >= FAINTEST_GAP
            if kept > rules.width and (rivals + twin == 0 or not rules.flat_penalty):
                kept, floor = _keep_best(work, 1 - row, kept, floor, rules.width)
            if twin:
                token = twin
                continue
            if rivals == 0:
                break
            column += 1
            while column == best or probabilities[now, column] < least:
                column += 1
            token, weight, rivals = column, probabilities[now, column] / chance, rivals - 1

        row, serial = 1 - row, serial + made
        count = _recombine(work, row, kept, floor, serial, rules.recombine and not ending)
        serial += count
        steps, top = _settle(work, row, count, frame, steps, tokens)
        log_scale += math.log(top)
        frame += 1
    return Progress(frame, row, count, steps, serial, log_scale, silent)


@bare_kernel
def _extend(
    work: Buffers,
    row: int,
    count: int,
    token: int,
    weight: float,
    skip: float,
    made: int,
    serial: int,
    tokens: Tokens,
    lexicon: Lexicon,
    table: NgramTable,
    rules: Rules,
) -> int:
    """Follow each beam that ranks above `skip` with `token`, adding up those of equal text."""
    piece, first, mask = tokens.records[token], made, len(work.slots) - 1
    wanted = 0
    for place in range(count):  # Without branches, since they would be unpredictable.
        work.chosen[wanted] = work.live[row, place]
        wanted += work.standing[place] >= skip
    for place in range(wanted):
        source = work.beams[row, work.chosen[place]]
        steps = token != tokens.blank and token != source["last"]
        crosses = steps and piece["is_twin"]
        gap = tokens.letters[piece["first"]] if crosses else 0
        if crosses and follow(lexicon.nodes, source["node"], gap) == OUTSIDE:
            continue
        ends_word = steps and piece["starts_word"] and source["length"] > 0
        mass, text, part = source["mass"] * weight, source["text"], source["part"]
        score, state = 0.0, 0
        if ends_word:
            score, state = word_score(source, lexicon, table, rules)
            mass, text, part = mass * factor(score), scramble(text + part), np.uint64(0)
        if steps:
            part = part * piece["shift"] + piece["hash"]

        slot = np.int64(scramble(text + part)) & mask
        while work.slots[slot] >= serial + first:
            beam = work.beams[1 - row, work.slots[slot] - serial]
            if beam["text"] == text and beam["part"] == part:
                if mass > beam["mass"]:  # Word times come from the likelier path.
                    beam["trail"], beam["end"], beam["stepped"] = (
                        source["trail"],
                        source["end"],
                        steps,
                    )
                beam["mass"] += mass
                break
            slot = (slot + 1) & mask
        else:
            work.slots[slot] = serial + made
            work.beams[1 - row, made] = source
            beam = work.beams[1 - row, made]
            made += 1
            if ends_word:
                finish_word(beam, score, state, rules)
            elif crosses:
                cross_gap(beam, gap, lexicon)
            beam["mass"], beam["part"], beam["last"], beam["stepped"] = mass, part, token, steps
            if steps:
                for at in range(piece["first"], piece["stop"]):
                    add_letter(beam, tokens.letters[at], lexicon, rules)
                beam["promise"] = promise(beam, lexicon, rules)
    return made


@bare_kernel
def _admit(
    work: Buffers, row: int, first: int, stop: int, kept: int, floor: float, share: float
) -> tuple[int, float]:
    """Rank new beams, raise the floor to a `share` of the best, and list those that reach it."""
    for index in range(first, stop):
        beam = work.beams[row, index]
        work.ranks[index] = rank = beam["mass"] * beam["promise"]
        floor = max(floor, rank * share)
    for index in range(first, stop):
        work.live[row, kept] = index
        kept += work.ranks[index] >= floor
    return kept, floor


@bare_kernel
def _keep_best(work: Buffers, row: int, count: int, floor: float, width: int) -> tuple[int, float]:
    """Cut the list to `width`, and raise the floor to the lowest rank left.

    The cutoff is found by quickselect, written without branches since they would be unpredictable.
    """
    values, side, size, wanted = work.scratch, 0, count, width
    for place in range(count):
        values[0, place] = work.ranks[work.live[row, place]]
    while True:
        cutoff, above, below = values[side, size // 2], 0, 0
        for place in range(size):
            value = values[side, place]
            values[side, above] = values[1 - side, below] = value
            above += value > cutoff
            below += value < cutoff
        if above >= wanted:
            size = above
        elif size - below < wanted:
            side, size, wanted = 1 - side, below, wanted - (size - below)
        else:
            break
    kept, ties = 0, wanted - above
    for place in range(count):
        index = work.live[row, kept] = work.live[row, place]
        tied = work.ranks[index] == cutoff and ties > 0
        ties -= tied
        kept += (work.ranks[index] > cutoff) | tied
    return kept, max(floor, cutoff)


@bare_kernel
def _recombine(work: Buffers, row: int, count: int, floor: float, serial: int, merge: bool) -> int:
    """Drop the beams below the floor and, if asked, all but the best of those with one future."""
    kept, mask = 0, len(work.slots) - 1
    for place in range(count):
        index = work.live[row, place]
        if work.ranks[index] < floor:
            continue
        beam = work.beams[row, index]
        slot = np.int64(scramble(beam["history"] + beam["part"]) + np.uint64(beam["last"])) & mask
        while merge and work.slots[slot] >= serial:
            other = work.slots[slot] - serial
            rival = work.beams[row, work.live[row, other]]
            same_word = rival["part"] == beam["part"] and rival["last"] == beam["last"]
            if same_word and rival["history"] == beam["history"]:
                if work.ranks[index] > work.ranks[work.live[row, other]]:
                    work.live[row, other] = index
                break
            slot = (slot + 1) & mask
        else:
            work.slots[slot] = serial + kept
            work.live[row, kept] = index
            kept += 1
    return kept


@bare_kernel
def _settle(
    work: Buffers, row: int, count: int, frame: int, steps: int, tokens: Tokens
) -> tuple[int, float]:
    """Record the survivors' steps, and divide their masses by the best rank, which is returned."""
    top = 0.0
    for place in range(count):
        top = max(top, work.ranks[work.live[row, place]])
    scale = 1 / top
    for place in range(count):
        beam = work.beams[row, work.live[row, place]]
        beam["mass"] *= scale
        work.standing[place] = beam["mass"] * beam["promise"]
        step = work.trail[steps]  # Written always, and kept only if the beam stepped.
        step["previous"], step["token"] = beam["trail"], beam["last"]
        step["frame"], step["previous_end"] = frame, beam["end"]
        beam["trail"] = steps if beam["stepped"] else beam["trail"]
        steps += beam["stepped"]
        piece = tokens.records[beam["last"]]
        beam["end"] = frame + 1 if piece["stop"] > piece["first"] else beam["end"]
    return steps, top
