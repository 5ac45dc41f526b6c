# Our own beam search, which is much faster and spells unknown words better.
defaults:
  - /schema/DecoderSettings@_here_
  - _self_

engine: fast
