"""Why learning failed, in plain words."""
