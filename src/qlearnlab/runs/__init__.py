"""Default settings; training, evaluating, resuming, saving and loading."""
