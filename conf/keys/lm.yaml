# @package _global_
corpus: null  # training text: files, folders, globs, or - for standard input
corpus_words: null  # use a random sample of so many words; a smaller one lies within a larger
order: 3  # from 2 to 6
normalized: false  # true if all the text is already as `normalize` writes it
domain: null  # text of your field, such as an FAQ: it is enriched, and gets its own weight
dev: null  # text that fits mixture weights; lm=enriched is then mixed with the baseline
mix: null  # more text, such as your own transcripts, or ARPA files, to mix in
mix_weights: []  # the share of each of those, in place of dev
min_counts: []  # for each order, the count that an n-gram needs, such as [0,0,2]
max_ngrams: null  # prune to this size
max_words: null  # keep this many words
memory: 2G  # past this, counts spill to disk
seed: 0  # for the enrichment's random choices, and the sample of corpus_words
ablate: null  # no_STEP or only_STEP, to measure one step of lm=enriched
text_encoding: utf-8  # of text, domain, dev, mix and manifests
text_column: null  # holds the text in those of them that are CSV, TSV or JSONL
text_format: null  # of text, domain, dev and mix, where no suffix says
