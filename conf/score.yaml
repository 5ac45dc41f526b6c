# Score any system's transcripts: WER and CER, whatever the spelling, with intervals.
#
#   persenrich score reference=test.jsonl hypothesis=[theirs.trn,ours.jsonl]
defaults:
  - schema/Command@_here_
  - _self_

reference: ???  # JSONL, CSV, TSV, trn, Kaldi text or bare lines; { a / b } allows either wording
hypothesis: ???  # the same formats, matched by id; later files are tested against the first
column: null  # holds the hypotheses in CSV, TSV and JSONL, if not pred_text or text
by_speaker: false  # also give each speaker's WER
confusions: 0  # also list this many of the commonest errors
out: null  # a JSON file for the figures and alignments, or - to print JSON alone
encoding: utf-8  # of all these files
