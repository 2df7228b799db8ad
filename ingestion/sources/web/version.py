"""What is remembered of a page between syncs, packed into its document's version."""

import base64
import json
import zlib
from dataclasses import astuple, dataclass, replace

MAX_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class PageVersion:
    reader: str = ""
    """A fingerprint of what else decides the outcome: the readers and the source's options."""
    content: str = ""
    wording: str = ""
    """Equal for the same page at two addresses."""
    etag: str = ""
    modified: str = ""
    links: str = ""
    """A 304 has no body, and the crawl must still go on from it."""

    @classmethod
    def unpack(cls, version: str) -> "PageVersion":
        try:
            return cls(*json.loads(zlib.decompress(base64.b64decode(version))))
        except (ValueError, TypeError, zlib.error):
            return cls()

    def pack(self) -> str:
        packed = base64.b64encode(zlib.compress(json.dumps(astuple(self)).encode())).decode()
        if self.links and (len(packed) > MAX_CHARACTERS or not self.conditions):
            return replace(self, etag="", modified="", links="").pack()
        return packed

    @property
    def conditions(self) -> dict[str, str]:
        """One of them: a date has whole seconds only, and some servers would prefer it."""
        name, value = (
            ("If-None-Match", self.etag) if self.etag else ("If-Modified-Since", self.modified)
        )
        return {name: value} if value and value.isascii() else {}
