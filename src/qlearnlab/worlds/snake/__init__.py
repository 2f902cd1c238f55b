"""Snake: its rules, its sensors, and the world that they make together."""
