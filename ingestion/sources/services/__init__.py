"""Help centers and repositories that are read through an API."""
