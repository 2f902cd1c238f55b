"""`mode="table"`: reading a table of transitions from an environment's code. See search.py."""
