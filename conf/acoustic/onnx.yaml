# Any NeMo CTC model that was exported to ONNX: acoustic.name=NAME_OR_FOLDER.
defaults:
  - /schema/Onnx@_here_
