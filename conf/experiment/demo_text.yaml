# @package _global_
# The demo without its speech, which needs no torch.
defaults:
  - _self_

corpus: ${package_file:data/demo/formal.txt}
text: ${package_file:data/demo/spoken.txt}
note: >-
  This is a demo on a tiny corpus and test sentences written to go with it, so its figures prove
  nothing. For WER too, install the speech extra on Python 3.11 or 3.12. Give corpus= and text= to use your own data.
