"""How worlds show their states to a network."""
