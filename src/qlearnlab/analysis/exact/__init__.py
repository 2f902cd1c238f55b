"""Exact answers for worlds that have a table of transitions."""
