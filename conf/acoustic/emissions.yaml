# Log-probabilities or logits that another toolkit saved: acoustic.path=DIR.
defaults:
  - /schema/Saved@_here_
