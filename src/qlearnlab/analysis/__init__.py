"""Exact answers, diagnosis, sweeps and statistics."""
