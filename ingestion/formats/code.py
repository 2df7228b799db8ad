"""Source code, in sections that link to their lines."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from ingestion.formats.content import Content, Unreadable
from rag.text.decoding import decode
from rag.text.markdown import fenced

SECTION_CHARACTERS = 900
MAX_CODE_BYTES = 500_000
MAX_LINE_CHARACTERS = 2000

_SUFFIXES = frozenset(
    ".py .pyi .js .jsx .mjs .cjs .ts .tsx .vue .svelte .go .rs .java .kt .scala .swift .c .h .cc"  # noqa: SIM905
    " .cpp .hpp .cs .rb .php .ex .exs .erl .hs .clj .lua .dart .r .jl .pl .zig .sh .ps1 .sql .proto"
    " .graphql .tf .toml .yaml .yml .cfg .ini .gradle".split()
)
_NAMES = frozenset({"dockerfile", "makefile", "package.json", "go.mod"})


def is_code(path: str) -> bool:
    file = PurePosixPath(path.lower())
    return (file.suffix in _SUFFIXES or file.name in _NAMES) and "-lock." not in file.name


def read_code(path: str, data: bytes) -> Content:
    if len(data) > MAX_CODE_BYTES:
        raise Unreadable(f"too large (over {MAX_CODE_BYTES // 1000} kB of code)")
    lines = decode(data).rstrip().split("\n")
    if max(map(len, lines)) > MAX_LINE_CHARACTERS:
        raise Unreadable("minified or generated")
    language = PurePosixPath(path).suffix.lstrip(".")
    sections = []
    for start, end in _spans(lines):
        code = fenced("\n".join(lines[start:end]), language)
        sections.append(f"## Lines {start + 1}-{end} {{#L{start + 1}-L{end}}}\n\n{code}")
    return Content(path, "\n\n".join(sections))


def _spans(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Ends a section where a definition is likeliest to start: outdented, after a blank line."""
    start = 0
    while start < len(lines):
        end, size = start + 1, len(lines[start])
        while end < len(lines) and size + len(lines[end]) < SECTION_CHARACTERS:
            end, size = end + 1, size + len(lines[end]) + 1
        if end < len(lines):
            breaks = [
                at for at in range(end, start + (end - start) // 3, -1) if not lines[at - 1].strip()
            ]
            end = min(breaks, key=lambda at: len(lines[at]) - len(lines[at].lstrip()), default=end)
        yield start, end
        start = end
