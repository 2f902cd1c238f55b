"""Sweeps: the same seeds under several configurations, on one core or on a cluster."""
