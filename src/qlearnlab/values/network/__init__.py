"""Values in a neural network."""
