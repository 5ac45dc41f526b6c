# Compare greedy decoding, the baseline LM and the chosen LM on text and speech.
#
#   persenrich run corpus=formal.txt text=subtitles.txt speech=test.jsonl speech_dev=dev.jsonl
#   persenrich run -m order=2,3,4 lm=baseline,paper,enriched corpus=formal.txt text=subtitles.txt
#
# With no data, it runs a small demo.
defaults:
  - schema/Command@_here_
  - keys/lm
  - keys/speech
  - keys/reading
  - keys/cache
  - lm: enriched
  - acoustic: xlsr53_fa
  - decoder: pyctcdecode
  - parser: builtin
  - parallel: local
  - _self_
  - experiment: null

text: null  # test text, for perplexity
speech: null  # test speech: manifests, or Kaldi or audio folders
systems: null  # other recognisers' transcripts of the test speech, to compare with
systems_column: null  # holds their words, if not pred_text or text
systems_format: null  # kaldi, trn, text and so on, where no suffix says
systems_id_column: null  # holds their ids, if not id or the audio path
out: null  # the folder for results.csv and report.html, if not out/DATE_TIME
embed_audio: false  # true puts the test recordings inside report.html
nbest: 1  # above 1, also give the oracle WER of this many hypotheses
note: null  # a remark for the report
