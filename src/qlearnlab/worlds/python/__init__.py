"""Worlds that people bring: Gymnasium environments, and plain classes with `reset` and `step`."""
