# Processes on this machine: parallel.workers=N.
defaults:
  - /schema/LocalExecutor@_here_
  - _self_

workers: 0  # one for each core
