"""Ranking passages, choosing an excerpt and deciding whether it answers."""
