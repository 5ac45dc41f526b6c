# The paper's own baseline: its clauses, with nothing permuted.
defaults:
  - paper
  - _self_

permute: false
