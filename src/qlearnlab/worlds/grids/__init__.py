"""Worlds on a map."""
