# Your own ARPA file or KenLM binary: lm.path=FILE.
defaults:
  - /schema/External@_here_
