"""Rules that tell what kind of message this is, without a model or the index."""
