"""The unit that is indexed, searched and cited."""

import hashlib
import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    """A section of a document, or a part of a long one, as Markdown without its heading."""

    source: str
    doc_id: str
    title: str
    text: str
    headings: tuple[str, ...] = ()
    """The path of headings below the title."""
    url: str = ""
    """Links to the section or page; empty when the document is not published anywhere."""
    position: int = 0
    """Its order in the document, from 0."""

    @property
    def article(self) -> tuple[str, str]:
        """Equal for the passages of one document."""
        return self.source, self.doc_id

    @property
    def cited_as(self) -> str:
        """A PDF's sections are its pages, and without a link the reader needs the number."""
        title = self.title or self.doc_id
        if len(self.headings) == 1 and re.fullmatch(r"Page \d+(?: \(scanned\))?", self.headings[0]):
            return f"{title}, {self.headings[0].lower()}"
        return title

    @property
    def is_step(self) -> bool:
        """Its heading numbers it as a step of a procedure."""
        return bool(self.headings and re.match(r"(?i:step|단계) ?\d|\d+ ?단계", self.headings[-1]))

    @property
    def heading_path(self) -> str:
        return " > ".join(part for part in (self.title, *self.headings) if part)

    @property
    def search_text(self) -> str:
        """What the encoders and the keyword index read."""
        return f"{self.heading_path}\n{self.text}".strip()

    @property
    def digest(self) -> str:
        """Equal for passages with the same words under the same headings."""
        return hashlib.sha256(self.search_text.encode(errors="replace")).hexdigest()[:32]
