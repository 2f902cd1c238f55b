"""Shared basics: compiling, random numbers, declared settings and safe files."""
