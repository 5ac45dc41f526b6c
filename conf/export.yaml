# Write the LM as a folder for pyctcdecode, persenrich's own decoder, NeMo or Kaldi.
#
#   persenrich export target=persenrich domain=faq.txt speech_dev=dev.jsonl out=decoder/
#   persenrich export target=nemo tokenizer=tokenizer.model domain=faq.txt out=nemo/
#   persenrich export corpus=formal.txt acoustic=xlsr53_fa speech_dev=dev.jsonl out=decoder/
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

out: ???  # a new folder
target: pyctcdecode  # what will load it: pyctcdecode, persenrich, nemo or kaldi
tokenizer: null  # for target=nemo, the recogniser's SentencePiece model or .nemo file
