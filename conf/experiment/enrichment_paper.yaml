# @package _global_
# Motavallian and Komeily (2023): clauses with and without permutation, at orders 2 to 4.
#
# The paper compares KenLM's own perplexities, which are in results.csv as kenlm_perplexity.
# scripts/reproductions/enrichment.py sets them beside the paper's figures.
defaults:
  - _self_

hydra:
  sweeper:
    params:
      order: 2,3,4
      lm: clauses,paper
