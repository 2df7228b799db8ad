"""Turning each file format into plain Markdown."""
