# Stanza, from its download or from parser.path=DIR. Needs the stanza extra.
defaults:
  - /schema/ParserSettings@_here_
  - _self_

name: stanza
