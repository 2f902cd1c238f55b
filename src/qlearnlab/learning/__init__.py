"""Settings, update rules, exploration and the loop. Nothing here knows a particular world."""
