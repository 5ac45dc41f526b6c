"""Worker processes, progress, compiled kernels and digests."""
