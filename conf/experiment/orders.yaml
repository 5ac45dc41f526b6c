# @package _global_
# The baseline and both enrichments at orders 2 to 5, on your corpus, text and speech.
defaults:
  - _self_

hydra:
  sweeper:
    params:
      order: 2,3,4,5
      lm: baseline,paper,enriched
