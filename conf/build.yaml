# Build a language model.
#
#   persenrich build corpus=formal.txt lm=enriched order=4 out=model.arpa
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

out: ???  # .arpa or .arpa.gz; .bin for a KenLM binary; .npz loads fastest here
