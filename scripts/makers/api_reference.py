"""Write docs/reference.md from the source: python scripts/makers/api_reference.py"""

import ast
import inspect
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

HEAD = """# API reference

`scripts/makers/api_reference.py` writes this page from the source. [The Python API](api.md) shows
how the parts fit together.
"""
# A name that is shown here is a promise, so methods are listed too, each after a dot.
PUBLIC = {
    "persenrich": "build transcribe export compare",
    "persenrich.experiment.keys": "Keys",
    "persenrich.experiment.transcripts": "Transcription",
    "persenrich.text": "read_corpus tokenize normalize normalize_for_scoring lm_sentences",
    "persenrich.syntax": (
        "load_parser ParserSettings Parser.parse Tree read_trees format_conllu parse_files "
        "ParseSettings derive_ezafe MarkedText.labels tree_chunks join_adpositions to_universal "
        "train_syntax TrainSettings NetworkSettings"
    ),
    "persenrich.enrich": (
        "SpeechRecipe PaperRecipe enrich Variant explain encode_variants estimate_recipe"
    ),
    "persenrich.experiment.corpus": "Text.sentences",
    "persenrich.experiment.models": (
        "LanguageModel.of.baseline.build.perplexity.perplexities LmSettings"
    ),
    "persenrich.experiment.enriched_corpus": "write_enriched",
    "persenrich.experiment.speech": "Recognizer SpeechSettings",
    "persenrich.experiment.options": "Whisper",
    "persenrich.experiment.spelling": "joined",
    "persenrich.experiment.evaluation": "Evaluation.compare",
    "persenrich.experiment.results": "SystemResult.name.on load_results",
    "persenrich.experiment.report": "write_report verdicts all_pairs Pair",
    "persenrich.experiment.workspace": "Workspace",
    "persenrich.experiment.cache": "Cache",
    "persenrich.experiment.cluster": "DaskExecutor",
    "asr.parallel": "LocalExecutor",
    "asr.lm": (
        "read_shards encode_sentences shard_sentences encode_alternatives estimate mix fit_weights "
        "prune read_model read_words read_counts load_kenlm write_model measure_perplexity "
        "Perplexity perplexity_ratio"
    ),
    "asr.data": "read_manifest Utterance read_audio TimedWord break_cues write_subtitles",
    "asr.acoustic": (
        "load_acoustic AcousticSettings AcousticModel.emissions.emissions_for save_emissions "
        "OnnxSettings WhisperSettings train_acoustic TrainingSettings"
    ),
    "asr.decode": (
        "build_decoder DecoderSettings Decoder.decode.nbest.decode_batch.start "
        "Live.feed.push.take.finish Hypothesis.score.final_words Word "
        "tune_weights export_decoder save_decoder load_decoder Join"
    ),
    "asr.score": (
        "read_references read_hypotheses match_by_id Scorer.score.wer.oracle_wer "
        "Score.wer.cer.register_wer.strict_wer.by_speaker.confusions wer_interval compare "
        "Comparison"
    ),
    "persenrich.score": "persian_scorer sort_errors SortedErrors.counts.not_in WordError",
}


def reference() -> str:
    sections = [HEAD]
    for module, names in PUBLIC.items():
        entries = []
        for name, *methods in (each.split(".") for each in names.split()):
            source = inspect.getsource(getattr(import_module(module), name))
            shown = {name, "__init__", *methods}
            entries.append(
                "\n".join(outline(ast.parse(source).body[0], source.splitlines(), shown))
            )
        sections.append(f"## `{module}`\n\n```py\n" + "\n\n".join(entries) + "\n```\n")
    return "\n".join(sections)


def outline(node: ast.stmt, lines: list[str], shown: set[str]) -> Iterator[str]:
    """The lines of a definition as they are written, less its bodies."""
    if isinstance(node, ast.AnnAssign):
        yield from lines[node.lineno - 1 : node.end_lineno]
    elif isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in shown:
        start = min(each.lineno for each in (node, *node.decorator_list))
        first = node.body[0]
        stop = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
        head = lines[start - 1 : first.end_lineno if ast.get_docstring(node) else stop]
        while head[-1].lstrip()[:1] in ("", "#"):
            head.pop()
        if isinstance(node, ast.FunctionDef) and not ast.get_docstring(node):
            head[-1] += " ..."
        yield from head
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                yield from outline(member, lines, shown)


if __name__ == "__main__":
    (Path(__file__).parents[2] / "docs" / "reference.md").write_text(reference(), "utf-8")
