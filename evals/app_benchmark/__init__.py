"""Times the running site on a large ledger: a real `serve`, on a scratch installation."""

# In their order. From "explore" on, each search is followed by a run that guesses categories.
PARTS = ("pages", "proposed_run", "month", "bulk", "deciding", "deciding_quickly", "explore", "withdrawing")
TWO_WORKERS = "two_workers"  # taken only when asked for, once `serve` and its worker have stopped
MEMORY = "memory"  # taken alone, on a ledger of its own
