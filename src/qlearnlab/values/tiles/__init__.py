"""Tile coding: values that are a sum of small tables."""
