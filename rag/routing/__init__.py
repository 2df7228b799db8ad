"""Tells what a message means, without a chat model or the index."""
