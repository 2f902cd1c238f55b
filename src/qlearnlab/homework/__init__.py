"""Checking a student's Q-learning code, by running it on small cases whose answers are known.

`process.py` starts a process for a file. In it, `examine.py` loads the file, finds its parts, and
runs the checks in `updates.py`, `choices.py`, `episodes.py` and `decay.py`.
"""
