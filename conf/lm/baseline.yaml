# Modified Kneser-Ney on the normalised sentences, as lmplz gives it.
defaults:
  - /schema/Baseline@_here_
