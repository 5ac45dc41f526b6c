# pyctcdecode with KenLM: the reference, and the engine for KenLM binaries.
defaults:
  - /schema/DecoderSettings@_here_
  - _self_

engine: pyctcdecode
