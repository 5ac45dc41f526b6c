# Train a compact acoustic model. An interrupted run goes on where it stopped.
#
#   persenrich train acoustic speech=train.jsonl out=mine.safetensors training.epochs=20
#
# Use the model with acoustic=compact acoustic.path=mine.safetensors. --cfg lists the settings
# under training.
defaults:
  - schema/Command@_here_
  - keys/cache
  - _self_

speech: ???  # transcribed speech: manifests, or Kaldi or audio folders
out: ???  # the model's .safetensors file
encoding: utf-8  # of the manifests
