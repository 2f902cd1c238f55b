"""DQN: a neural network in place of the table (Mnih and others, 2015)."""
