# Write text one sentence a line, exactly as the language model sees it.
#
#   persenrich normalize input=news.txt.gz out=news.normalized.txt
defaults:
  - schema/Command@_here_
  - keys/reading
  - parallel: local
  - _self_

input: ???  # files, folders, globs, or - for standard input
out: "-"  # a file, compressed if it ends in .gz or .xz, or standard output
