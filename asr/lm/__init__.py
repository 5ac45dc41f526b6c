"""N-gram models: weighted Kneser-Ney estimation, mixing, pruning, files and perplexity."""

from asr.lm.arpa_reader import read_arpa
from asr.lm.arpa_writer import write_arpa
from asr.lm.estimation import count_distinct, estimate
from asr.lm.generalising import generalise
from asr.lm.mixing import fit_weights, mix
from asr.lm.perplexity import Perplexity, Ratio, measure_perplexity, perplexity_ratio
from asr.lm.pruning import prune
from asr.lm.shards import (
    TextShard,
    encode_alternatives,
    encode_sentences,
    read_shards,
    shard_sentences,
)
from asr.lm.storage import (
    check_writable,
    is_kenlm_binary,
    load_kenlm,
    read_counts,
    read_model,
    read_words,
    write_model,
)
from asr.lm.table import NgramModel

__all__ = [
    "NgramModel",
    "Perplexity",
    "Ratio",
    "TextShard",
    "check_writable",
    "count_distinct",
    "encode_alternatives",
    "encode_sentences",
    "estimate",
    "fit_weights",
    "generalise",
    "is_kenlm_binary",
    "load_kenlm",
    "measure_perplexity",
    "mix",
    "perplexity_ratio",
    "prune",
    "read_arpa",
    "read_counts",
    "read_model",
    "read_shards",
    "read_words",
    "shard_sentences",
    "write_arpa",
    "write_model",
]
