"""HTML about runs, tables, solutions and sweeps, for reports and for Jupyter."""
