# Transcribe audio, and write the input's rows with pred_text added.
#
#   persenrich transcribe audio=clips/ acoustic=compact corpus=formal.txt out=clips.jsonl
#   persenrich transcribe audio=talk.mp3 lm=external lm.path=model.arpa out=talk.srt
#
# With no corpus=, the default is lm=ready.
defaults:
  - schema/Command@_here_
  - keys/speech
  - keys/lm
  - keys/reading
  - keys/cache
  - lm: enriched
  - acoustic: xlsr53_fa
  - decoder: pyctcdecode
  - parser: builtin
  - parallel: local
  - _self_

audio: ???  # audio files, folders or manifests
out: "-"  # a .jsonl file, bare lines in a .txt, an .srt for one recording, or standard output
word_times: false  # add each word's start and end, in seconds
nbest: 1  # above 1, add this many hypotheses with their acoustic and LM scores
