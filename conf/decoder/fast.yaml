# Our own beam search, with the same scoring, and much faster.
defaults:
  - /schema/DecoderSettings@_here_
  - _self_

engine: fast
