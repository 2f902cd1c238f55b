"""Learning from logged transitions: `ql.fit`."""
