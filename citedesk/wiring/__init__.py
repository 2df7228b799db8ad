"""Builds the parts from the settings and plugs them into each other."""
