"""The `detect` command's inputs and outputs. Nothing here needs a database."""
