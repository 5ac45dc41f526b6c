"""A beam search over Whisper's tokens, scored by a word n-gram model as the CTC searches are."""
