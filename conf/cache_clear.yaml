# Delete what persenrich wrote in the cache, and nothing else.
#
#   persenrich cache clear stage=models
defaults:
  - schema/Command@_here_
  - keys/cache
  - _self_

stage: null  # only those of the stages that `persenrich cache` lists
