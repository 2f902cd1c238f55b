"""The classic control problems as plain classes, which are compiled as any user's class is."""
