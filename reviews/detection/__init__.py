"""Finds payments that were made twice."""
