"""Scores a language model on the reference corpus."""
