# No language model: greedy decoding.
defaults:
  - /schema/NoLm@_here_
