"""The dataclasses behind the options of each config group."""


def option_schemas(group: str) -> tuple[type, ...]:
    """Imports are late, so that a command pays only for the groups that it has."""
    if group == "lm":
        from persenrich.enrich import PaperRecipe, SpeechRecipe
        from persenrich.experiment.lm_settings import Baseline, External, Ready
        from persenrich.experiment.options import NoLm

        return NoLm, Baseline, PaperRecipe, SpeechRecipe, External, Ready
    if group == "parser":
        from persenrich.syntax import ParserSettings

        return (ParserSettings,)
    if group == "acoustic":
        from persenrich.experiment.options import Compact, HuggingFace, Onnx, Saved, Whisper

        return Compact, HuggingFace, Onnx, Saved, Whisper
    if group == "decoder":
        from asr.decode import DecoderSettings

        return (DecoderSettings,)
    if group == "parallel":
        from asr.parallel import LocalExecutor
        from persenrich.experiment.cluster import DaskExecutor

        return LocalExecutor, DaskExecutor
    return ()
