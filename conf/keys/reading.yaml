# @package _global_
encoding: utf-8  # of the corpus or input, such as cp1256 or utf-16
column: null  # the name or number of its text in CSV, TSV and JSONL, if not text or sentence
format: null  # text, kaldi, trn, csv, tsv, jsonl, srt, vtt, ass, conllu or wiki, where no suffix says
