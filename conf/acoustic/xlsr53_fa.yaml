# XLSR-53, fine-tuned on Persian Common Voice by Jonatas Grosman.
defaults:
  - /schema/HuggingFace@_here_
  - _self_

# The revision is part of the name, so that another acoustic.name does not inherit it.
name: jonatasgrosman/wav2vec2-large-xlsr-53-persian@234714078a1398a9db88194c5a40fefe6f376dc1
