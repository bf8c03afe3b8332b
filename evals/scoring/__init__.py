"""Compares what was reported with what is known. Precision and recall are never blended."""
