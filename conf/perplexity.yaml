# Measure how well a language model predicts text.
#
#   persenrich perplexity corpus=formal.txt lm=enriched text=subtitles.txt
#   persenrich perplexity lm=external lm.path=model.arpa text=[blogs.txt,subtitles.txt]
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

text: ???  # test text
out: null  # a CSV file for the figures, or - to print CSV alone
