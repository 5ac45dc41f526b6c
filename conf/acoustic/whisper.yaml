# Whisper, with the language model in its beam search. Any fine-tune: acoustic.name=NAME_OR_FOLDER.
defaults:
  - /schema/Whisper@_here_
