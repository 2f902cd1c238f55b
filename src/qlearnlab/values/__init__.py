"""Where values live: in a table, or in a network. How they are learned is up to `agents/`."""
