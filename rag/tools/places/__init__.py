"""The nearest-place tool."""
