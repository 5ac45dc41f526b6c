# pyctcdecode's search over KenLM, with our scoring; exact=true gives it its own.
defaults:
  - /schema/DecoderSettings@_here_
  - _self_

engine: pyctcdecode
