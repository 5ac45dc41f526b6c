# @package _global_
# A tiny corpus and seven synthetic clips, which ship with the package.
defaults:
  - demo_text
  - override /acoustic: compact
  - _self_

speech: ${package_file:data/demo/synthetic_speech.jsonl}
note: >-
  This is a demo on a tiny corpus and test sentences written to go with it, and its speech is
  synthetic (espeak-ng), so its figures prove nothing. Give corpus=, text= and speech= to use your
  own data.
