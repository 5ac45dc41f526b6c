# The shipped tagger and parser, or your own with parser.path=FILE.
defaults:
  - /schema/ParserSettings@_here_
  - _self_

name: builtin
