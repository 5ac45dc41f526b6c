# Tag, chunk and parse text or a treebank, and write CoNLL-U with Ezafe and chunks in MISC.
#
#   persenrich parse input=news.txt out=news.conllu
defaults:
  - schema/Command@_here_
  - keys/reading
  - parser: builtin
  - parallel: local
  - _self_

input: ???  # files, folders, globs, or - for standard input; a treebank keeps its tokens
out: "-"  # a file, compressed if it ends in .gz or .xz, or standard output
steps: [tag, chunk, parse]  # what to predict; a treebank keeps its other columns
marked: null  # vowel-marked text from which to take a treebank's Ezafe
treebank: false  # read the input as CoNLL whatever its name, as for standard input
