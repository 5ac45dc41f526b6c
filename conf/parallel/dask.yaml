# A Dask cluster: parallel.address=tcp://HOST:8786.
defaults:
  - /schema/DaskExecutor@_here_
