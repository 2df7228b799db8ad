"""Answers from outside the help center: the model, the web, a GitHub repository."""
