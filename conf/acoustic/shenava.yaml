# Shenava Rizeh, a small Persian FastConformer. Its licence may be non-commercial.
defaults:
  - /schema/Onnx@_here_
  - _self_

name: Reza2kn/Shenava-Rizeh-v1.0-sherpa-onnx@c542ce322851424975d6b818f740cfb3b15bd991
