"""A class with `reset` and `step`, compiled: `mode="compiled"`."""
