"""What reStructuredText and MyST pages of a Sphinx project have in common."""
