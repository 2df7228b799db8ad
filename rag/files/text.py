"""Moved to rag.text.decoding."""

from rag.text.decoding import decode, normalize, read_text

__all__ = ["decode", "normalize", "read_text"]
