"""Times the running site on a large ledger: a real `serve`, on a scratch installation."""
