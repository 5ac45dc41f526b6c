# Write the enriched corpus, or show how one sentence is enriched.
#
#   persenrich enrich corpus=formal.txt out=enriched.jsonl
#   persenrich enrich sentence="من کتاب را به خانه می‌برم."
defaults:
  - schema/Command@_here_
  - keys/reading
  - keys/cache
  - lm: enriched
  - parser: builtin
  - parallel: local
  - _self_

corpus: null  # files, folders, globs, or - for standard input
sentence: null  # in place of a corpus: show its tree, its blocks and its variants
out: "-"  # a file, compressed if it ends in .gz or .xz, or standard output
format: null  # jsonl, with weights, or text, sampled by weight; if null, text for a .txt file
samples: 1  # in text, draws for each sentence
normalized: false  # true if the corpus is already as `normalize` writes it
seed: 0  # for the random choices
