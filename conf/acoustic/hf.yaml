# Any Hugging Face CTC model: acoustic.name=NAME_OR_FOLDER.
defaults:
  - /schema/HuggingFace@_here_
