# Our small Persian model, or your own from `train acoustic` with acoustic.path=FILE.
defaults:
  - /schema/Compact@_here_
