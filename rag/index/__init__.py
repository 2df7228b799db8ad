"""Stored passages: vectors, keywords and generations."""
