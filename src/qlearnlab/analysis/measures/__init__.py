"""Numbers that say how well a run has learned: at its end, or as it trains."""
