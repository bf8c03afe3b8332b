"""A language model as an optional second reader. It can add pairs, and can never hide one."""
