"""Question in, verified reply out."""
