"""What every part stands on: compiling, random numbers, declared settings and safe files."""
