"""Turn formal Persian text into language models that cover speech."""
