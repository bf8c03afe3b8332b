"""Holds every published figure to a command that reproduces it."""
