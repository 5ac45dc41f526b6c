# Write a folder that plain pyctcdecode loads, with the LM and its tuned weights.
#
#   persenrich export corpus=formal.txt acoustic=xlsr53_fa speech_dev=dev.jsonl out=decoder/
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

out: ???  # a new folder, for BeamSearchDecoderCTC.load_from_dir
