"""How values are learned: `Agent`, the ways to explore, and one file for each algorithm."""
