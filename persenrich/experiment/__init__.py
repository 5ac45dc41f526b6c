"""The stages of an experiment, their cache, its results and its report."""
