"""A paragraph on how the figures were made. It says only what the stored results record."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

from asr.io.alternations import ALTERNATION
from asr.lm.perplexity import FLOOR, MODEL_SHARE
from asr.score import unit_of
from persenrich.experiment.report.entrants import Entrant, entrants, names_of_test_sets
from persenrich.experiment.results import BASELINE, GREEDY, OTHER, SystemResult

Systems = Sequence[SystemResult]

_MOST_FILES = 3
_STEPS = {  # of lm=enriched, as they shape the variants
    "reorder": "other word orders",
    "colloquial": "colloquial forms",
    "split": "clauses on their own",
    "pronouns": "pronouns for noun phrases",
    "persons": "other persons",
    "moods": "other moods and tenses",
    "discourse": "discourse words",
    "numbers": "other readings of numbers",
    "latin": "Latin words in Persian letters",
}
_SMOOTHING = {"classes": "word classes", "stems": "stems"}
_PARSERS = {
    "builtin": "persenrich's own dependency parser",
    "stanza": "Stanza",
    "given": "the corpus's own annotation",
}
_EXTRAS = {
    "mix": "interpolated with {}",
    "domain": "interpolated with a model of in-domain text ({})",
    "adapt": "adapted to first-pass transcripts of untranscribed speech ({})",
    "max_ngrams": "limited to {} n-grams",
    "max_words": "limited to a vocabulary of {} words",
    "min_counts": "pruned with count thresholds of {}",
}
_CTC = ("compact", "emissions", "hf", "mms_fa", "onnx", "shenava", "xlsr53_fa")
_SEARCHES = {
    "pyctcdecode": "pyctcdecode's CTC beam search",
    "fast": "persenrich's CTC prefix beam search",
}


def methods(systems: Systems) -> str:
    done = [system for system in systems if not system.error]
    models = [system for system in done if system.lm not in (GREEDY, OTHER)]
    among = entrants(done)
    versions = _listed(s.provenance.get("versions", {}).get("persenrich") for s in done)
    sentences = [
        f"The experiments were run with persenrich {versions}".strip() + ".",
        *_language_models(models),
        *_recognition(done, models),
        *_test_sets(done),
        *_statistics(among, names_of_test_sets(done)),
    ]
    return " ".join(sentences)


def _language_models(models: Systems) -> Iterator[str]:
    if built := [s for s in models if s.lm == BASELINE or _recipe_has(s, "reorder", "permute")]:
        orders = sorted({system.order for system in built if system.order})
        of_order = f"order{'s' * (len(orders) > 1)} {_listed(orders)}"
        yield f"We built word n-gram language models of {of_order}{_corpora(built)}."
    if any(system.lm == BASELINE for system in built):
        yield "The baseline is a modified Kneser-Ney model of the normalised sentences."
    for lm in dict.fromkeys(system.lm for system in models if system.lm != BASELINE):
        yield from _recipe(lm, [system for system in models if system.lm == lm])
    if limits := _size_limits(models):
        yield f"Enriched models were limited to {limits} times their baseline's n-grams."
    if parsed := [system for system in built if system.lm != BASELINE]:
        yield f"Syntactic trees came from {_listed(map(_parser, parsed))}."
    for key, phrase in _EXTRAS.items():
        if own := [system for system in models if system.config.get(key)]:
            who = "Each model was" if len(own) == len(models) else "Some of the models were"
            yield f"{who} {phrase.format(_listed((_shown(s.config[key]) for s in own), 'or'))}."
    fitted = [s for s in models if _is_mixture(s) and s.config.get("dev")]
    if fitted:
        yield f"Mixture weights were fitted on {_listed(_shown(s.config['dev']) for s in fitted)}."


def _size_limits(models: Systems) -> str:
    """Only if every enriched model is within its own: a very small one is never pruned."""
    sizes = {each.key: sum(each.ngrams) for each in models}
    limits = []
    for system in (each for each in models if _recipe_has(each, "size_limit")):
        limits.append(limit := system.config["lm"]["size_limit"])
        if sizes[system.key] > limit * sizes.get(system.baseline or "", 0):
            return ""
    return _listed((f"{limit:g}" for limit in limits), "or")


def _recipe_has(system: SystemResult, *keys: str) -> bool:
    return system.lm != BASELINE and any(key in system.config.get("lm", {}) for key in keys)


def _is_mixture(system: SystemResult) -> bool:
    return _recipe_has(system, "reorder") or any(map(system.config.get, ("mix", "domain", "adapt")))


def _corpora(built: Systems) -> str:
    """In a sweep, each corpus has models and a size of its own."""
    names = [str(system.config.get("corpus")) for system in built]
    groups = ([s for s, own in zip(built, names, strict=True) if own == name] for name in names)
    return ", and separately".join(filter(None, dict.fromkeys(map(_corpus, groups))))


def _corpus(built: Systems) -> str:
    if not (files := _shown(built[0].config.get("corpus"))):
        return ""
    sizes: dict[bool, set[int]] = {True: set(), False: set()}
    for system in built:
        asked, words = system.config.get("corpus_words"), system.provenance.get("corpus_words", 0)
        is_sample = bool(asked and asked <= words)
        sizes[is_sample].add(asked if asked and is_sample else words)
    whole = f" ({words} words)" if (words := _listed(sorted(sizes[False]))) else ""
    if not (samples := sorted(sizes[True])):
        return f" from {files}{whole}"
    kind = "nested random samples" if samples[1:] else "a random sample"
    return f" from {kind} of {_listed(samples)} words of {files}" + (
        f", and from all of it{whole}" * bool(sizes[False])
    )


def _recipe(lm: str, own: Systems) -> Iterator[str]:
    settings = [system.config.get("lm", {}) for system in own]
    name = f"The model “{lm}”"
    if _recipe_has(own[0], "reorder"):
        steps = [_steps(system) for system in own]
        used = [step for step in (*_STEPS, *_SMOOTHING) if any(step in each for each in steps)]
        variants = _listed(_STEPS[step] for step in used if step in _STEPS)
        shared = _listed(_SMOOTHING[step] for step in used if step in _SMOOTHING)
        text = f"{name} was estimated from weighted variants of each sentence"
        text += f" ({variants})" * bool(variants)
        text += f", and smoothed with {shared}" * bool(shared)
        text += ", and then mixed with the baseline" * all(s.config.get("dev") for s in own)
        yield text + "; some runs left out some of this" * (len(set(steps)) > 1) + "."
        has_forms = all({"word_forms", "colloquial"} <= each for each in steps)
        if has_forms and all(each.get("word_form_share") for each in settings):
            yield "Its vocabulary also has inflected and spoken forms that no variant used."
    elif _recipe_has(own[0], "permute"):
        permuted = {each["permute"] for each in settings}
        how = "with and without" if len(permuted) > 1 else "with" if any(permuted) else "without"
        yield (
            f"{name} was estimated from the corpus's clauses, {how} the permutations of the verb's "
            "dependents that Motavallian and Komeily (2023) propose."
        )
    elif lm == "ready":
        yield f"{name} is the one that ships with persenrich."
    elif files := _listed(_shown(each.get("path")) for each in settings):
        yield f"{name} was built beforehand ({files})."


def _steps(system: SystemResult) -> frozenset[str]:
    steps = {step for step, value in system.config.get("lm", {}).items() if value is True}
    how, _, step = (system.config.get("ablate") or "no_").partition("_")
    return frozenset(steps - {step} if how == "no" else steps & {step})


def _parser(system: SystemResult) -> str:
    parser = system.config.get("parser", {})
    model = f" ({_shown(parser['path'])})" if parser.get("path") else ""
    return _PARSERS.get(parser.get("name"), "a dependency parser") + model


def _recognition(done: Systems, models: Systems) -> Iterator[str]:
    heard = [s for s in done if s.lm != OTHER and any(each.score for each in s.measurements)]
    if acoustic := _listed(map(_acoustic, heard)):
        yield f"Speech was recognised with {acoustic}."
    decoded = [system for system in models if system.weights]
    if searches := _listed(map(_search, decoded)):
        widths = {_beam_width(system) or 0 for system in decoded}
        beam = f", at a beam width of {_listed(sorted(widths), 'or')}" * all(widths)
        yield f"Language models were applied in {searches}{beam}."
    if hotwords := _listed(_shown(system.config.get("hotwords")) for system in decoded):
        yield f"The search favoured the hotwords of {hotwords}."
    if tuned := [system for system in decoded if system.tuning]:
        dev = _listed(_shown(system.config.get("speech_dev")) for system in tuned)
        whose = "each model" if len(tuned) == len(decoded) else "some of the models"
        yield f"The decoder's weights were tuned for {whose} on {dev or 'development speech'}."
    elif decoded:
        yield "The decoder's weights were not tuned in this run."
    if any(system.lm == GREEDY for system in heard):
        yield "The system “greedy” uses no language model."
    if others := _listed(system.label for system in done):
        yield f"The transcripts of {others} were made elsewhere, and scored in the same way."


def _acoustic(system: SystemResult) -> str | None:
    option, name = _acoustic_option(system), _acoustic_name(system)
    if option == "emissions":
        return "the saved outputs of a CTC acoustic model"
    if option == "compact" and not name:
        return "persenrich's compact CTC acoustic model"
    kind = "Whisper" if option == "whisper" else "CTC acoustic" if _is_ctc(system) else "acoustic"
    return f"the {kind} model {name}" if name else None


def _acoustic_option(system: SystemResult) -> str:
    return str(system.provenance.get("options", {}).get("acoustic"))


def _acoustic_name(system: SystemResult) -> str:
    settings = system.config.get("acoustic", {})
    name = str(settings.get("name") or settings.get("path") or "")
    return _shown(name) if name.startswith(("/", ".", "~")) else name.partition("@")[0]


def _is_ctc(system: SystemResult) -> bool:
    """Whether its settings show that, and so which search the decoder's settings stand for."""
    return _acoustic_option(system) in _CTC and "whisper" not in _acoustic_name(system).lower()


def _search(system: SystemResult) -> str:
    decoder = system.config.get("decoder", {})
    if _acoustic_option(system) == "whisper":
        return "a beam search over Whisper's decoder, by shallow fusion"
    if not (_is_ctc(system) and (search := _SEARCHES.get(decoder.get("engine")))):
        return "the recogniser's search"
    # In a result that records no width of its search, only the fast engine had our scoring.
    could_be_ours = decoder["engine"] == "fast" or "ctc_beam_width" in system.provenance
    whose = "persenrich" if could_be_ours and not decoder.get("exact") else "pyctcdecode"
    return f"{search} with {whose}'s scoring"


def _beam_width(system: SystemResult) -> int | None:
    width = system.provenance.get("beam_width", system.config.get("decoder", {}).get("beam_width"))
    return int(width) if width else None


def _test_sets(done: Systems) -> Iterator[str]:
    sets, has_wer, has_perplexity = [], False, False
    for name in names_of_test_sets(done):
        measured = [each for system in done if (each := system.on(name))]
        text = next((each.perplexity for each in measured if each.perplexity), None)
        if score := next((each.score for each in measured if each.score), None):
            speakers = len({each.speaker for each in score.utterances} - {None, ""})
            sizes = {"utterance": len(score.utterances), "speaker": speakers}
            sizes["word"] = score.words.length
        else:
            sizes = {"sentence": len(text.sentence_tokens), "word": text.words} if text else {}
        counts = ", ".join(f"{n:,} {unit}{'s' * (n != 1)}" for unit, n in sizes.items() if n)
        sets.append(f"{name} ({counts})")
        has_wer, has_perplexity = has_wer or bool(score), has_perplexity or bool(text)
    if sets:
        yield f"We tested on {_listed(sets)}."
    if has_perplexity:
        yield (
            f"Perplexity counts sentence ends, and takes each probability p as {MODEL_SHARE:g}p + "
            f"{FLOOR:f}, with p = 0 for an unknown word, so that it is comparable across "
            "vocabularies."
        )
    if any(m.perplexity and m.perplexity.summed_sentences for s in done for m in s.measurements):
        yield (
            "Where a reference allows several wordings, their probabilities are summed, and its "
            "length is that of the first."
        )
    if any(m.has_first_wording_perplexity for s in done for m in s.measurements):
        yield "Where a transcript allows several wordings, perplexity is of the first."
    if has_wer:
        yield "WER and CER are of normalised text, and forgive the spelling of half-spaces."
    if any(ALTERNATION.search(text) for s in done for m in s.measurements for text in m.references):
        yield "Errors are counted against the closest wording that a reference allows."
    if any(m.score and m.score.register_wer is not None for s in done for m in s.measurements):
        yield "The any-register WER also takes the written and spoken forms of a word as one."


def _statistics(among: Sequence[Entrant], test_sets: Sequence[str]) -> Iterator[str]:
    if repeated := [each for each in among if each.runs[1:]]:
        counts = _listed(sorted({len(each.runs) for each in repeated}), "or")
        yield (
            f"For models that depend on a random seed we give the mean and standard deviation of "
            f"{counts} seeds, and intervals and tests allow for that spread."
        )
    scored = [[own[0] for each in among if (own := each.scores(name))] for name in test_sets]
    if units := _listed((f"{unit_of(each[0])}s" for each in scored if each[1:]), "or"):
        yield (
            f"Differences in WER were tested with a two-sided paired permutation test over {units}"
            + ", and the table of pairs is corrected by Holm's method" * any(s[2:] for s in scored)
            + "."
        )


def _shown(value: Any) -> str:
    """A setting for a reader: a number with separators, and files without their folders."""
    if isinstance(value, list | tuple):
        if all(isinstance(each, int | float) for each in value):
            return "/".join(f"{each:g}" for each in value)
        return f"{len(value)} files" if value[_MOST_FILES:] else _listed(map(_shown, value))
    if isinstance(value, int):
        return f"{value:,}"
    return "standard input" if value == "-" else PurePath(value or "").name


def _listed(items: Iterable[str | int | None], last: str = "and") -> str:
    texts = [f"{item:,}" if isinstance(item, int) else item for item in items if item]
    *others, final = dict.fromkeys(texts) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final
