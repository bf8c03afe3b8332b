"""Measures detection on a user's own payments, by planting duplicates in a scratch copy."""
