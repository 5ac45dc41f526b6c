# @package _global_
encoding: utf-8  # of the corpus or input, such as cp1256 or utf-16
column: null  # holds its text in CSV, TSV and JSONL, if not text or sentence
