# @package _global_
# For `train syntax`. Nourian et al. (2015): chunking and parsing with and without Ezafe.
#
# scripts/reproductions/ezafe.py gives all of the paper's tables, beside its figures.
defaults:
  - _self_

network:
  width: 64
  epochs: 12
  learning_rate: 0.008
  batch_words: 300

hydra:
  sweeper:
    params:
      network.ezafe: false,true
