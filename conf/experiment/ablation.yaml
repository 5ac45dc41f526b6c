# @package _global_
# What each step of lm=enriched adds, on your corpus, text and speech.
defaults:
  - _self_

hydra:
  sweeper:
    params:
      ablate: >-
        null, only_reorder, only_colloquial, no_reorder, no_colloquial, no_split,
        no_pronouns, no_persons, no_moods, no_discourse, no_speech_weighting, no_word_forms,
        no_numbers, no_latin, no_classes, no_stems
