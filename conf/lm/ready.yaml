# The shipped model of written and spoken Persian, which needs no corpus.
defaults:
  - /schema/Ready@_here_
