"""Scores the bot on a file of questions."""
