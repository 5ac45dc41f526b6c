# XLSR-53, fine-tuned on Persian Common Voice by Jonatas Grosman.
defaults:
  - /schema/HuggingFace@_here_
  - _self_

name: jonatasgrosman/wav2vec2-large-xlsr-53-persian
