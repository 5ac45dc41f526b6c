# Write the enriched corpus, or show how one sentence is enriched.
#
#   persenrich enrich corpus=formal.txt out=enriched.jsonl
#   persenrich enrich sentence="من کتاب را به خانه می‌برم."
defaults:
  - schema/Command@_here_
  - keys/cache
  - lm: enriched
  - parser: builtin
  - parallel: local
  - _self_

corpus: null  # files, folders, globs, or - for standard input
sentence: null  # in place of a corpus: show its tree, its blocks and its variants
out: "-"  # a file, compressed if it ends in .gz or .xz, or standard output
format: null  # write jsonl, with weights, or text, sampled by weight; if null, text for a .txt file
encoding: utf-8  # of the corpus, such as cp1256 or utf-16
column: null  # the name or number of its text in CSV, TSV and JSONL, if not text or sentence
corpus_format: null  # text, kaldi, jsonl...: what the corpus is, where no suffix says
samples: 1  # in text, draws for each sentence
normalized: false  # true if the corpus is already as `normalize` writes it
seed: 0  # for the random choices
