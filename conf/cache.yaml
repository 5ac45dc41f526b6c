# Show where the cache is and what it holds.
#
#   persenrich cache
defaults:
  - schema/Command@_here_
  - keys/cache
