# @package _global_
cache: null  # its folder, if not $PERSENRICH_CACHE or ~/.cache/persenrich
