# The trees of the input, which is CoNLL-U or CoNLL-X.
defaults:
  - /schema/ParserSettings@_here_
  - _self_

name: given
