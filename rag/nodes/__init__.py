"""The steps of the graph. Each takes the state and returns what it changes."""
