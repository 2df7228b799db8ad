"""Filling passages and messages with pieces of text."""

from collections.abc import Callable, Iterable


def pack(
    pieces: Iterable[str], glue: str, limit: int, size: Callable[[str], int] = len
) -> list[str]:
    """Joins neighbours for as long as they fit. A piece over the limit stands alone."""
    groups: list[list[str]] = []
    used = 0
    for piece in pieces:
        used += len(glue) + size(piece)
        if not groups or used > limit:
            groups.append([])
            used = size(piece)
        groups[-1].append(piece)
    return [glue.join(group) for group in groups]
