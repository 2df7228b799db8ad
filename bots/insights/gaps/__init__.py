"""Questions that the docs did not answer, grouped by meaning until the docs do."""
