"""Sums in words or symbols, worked exactly."""
