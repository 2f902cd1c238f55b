"""Rules, sensors, rewards and maps. A world knows nothing of learning."""
