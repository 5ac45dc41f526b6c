"""Whisper: an encoder whose output is stored, and a predictor of tokens that a search drives."""
