# Score any system's transcripts: WER and CER, whatever the spelling, with intervals.
#
#   persenrich score reference=test.jsonl hypothesis=[theirs.trn,ours.jsonl]
defaults:
  - schema/Command@_here_
  - _self_

reference: ???  # JSONL, CSV, TSV, trn, Kaldi text, subtitles or bare lines; { a / b } allows either wording
hypothesis: ???  # the same formats, matched by id; later files are tested against the first
column: null  # the name or number of the hypotheses' field, if not pred_text, hyp or the like
reference_column: null  # that of the references, if not text, reference or the like
id_column: null  # that of the ids, if not id or the audio path
format: null  # kaldi, trn, text...: what the files are, where their suffix does not say
reference_format: null  # the same for the reference alone
by_speaker: false  # also give each speaker's WER
confusions: 0  # also list this many of the commonest errors
kinds: false  # also sort the errors by kind, and show which each later file mended or broke
out: null  # a JSON file for the figures and alignments, or - to print JSON alone
encoding: utf-8  # of all these files
