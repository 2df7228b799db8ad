"""From what the operator typed to a SourceSpec."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import SplitResult, parse_qs, urlsplit

from ingestion.sources.base import SourceSpec
from rag.errors import UsageError
from rag.text.decoding import normalize
from rag.urls import web_url

SERVICES = {
    "zendesk": "https://acme.zendesk.com",
    "intercom": "https://api.intercom.io",
    "freshdesk": "https://acme.freshdesk.com",
    "confluence": "https://acme.atlassian.net",
    "discourse": "https://forum.example.com",
    "notion": "https://api.notion.com",
}
_KINDS = "a file, a folder, an http(s) address, " + ", ".join(f"{kind}:URL" for kind in SERVICES)
_REPOSITORY = re.compile(
    r"([\w-]+/(?!\.+(?:/|@|$))[\w.-]+?)(?:\.git)?(?:/([^@]*?))?/?(?:@(\S+))?", re.A
)
_ON_GITHUB = re.compile(r"(?i:github:)?https://github\.com/([^/]+/[^/]+)(?:/tree/([^/]+)(/.*)?)?/?")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.(com|org|net|io|dev|app|ai|co|kr|help|so)(/.*)?")


def parse_source(
    typed: str,
    name: str = "",
    *,
    internal: bool = False,
    base_url: str = "",
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    spaces: Sequence[str] = (),
    relative_to: Path | None = None,
    must_exist: bool = True,
) -> SourceSpec:
    """Raises UsageError. Two spellings of one place give the same `location`."""
    typed = typed.strip()
    location, default_name = _locate(typed, relative_to or Path.cwd(), must_exist)
    kind = kind_of(location)
    if base_url:
        if kind not in ("folder", "github", "freshdesk"):
            raise UsageError(f"{location} has its own addresses. Leave out the base URL.")
        base_url = _address(base_url.strip()).geturl()
    if kind == "confluence":
        spaces = spaces or _spaces_in(typed)
    elif kind == "discourse":
        spaces = spaces or re.findall(r"/c/(?:[^/?#]+/)*?([^/?#]+)/\d+/?(?:[?#]|$)", typed)
    elif spaces:
        raise UsageError(
            f"Only Confluence has spaces, and Discourse categories; {location} is neither."
        )
    name = name or re.sub(r"[^\w.-]+", "-", normalize(default_name)).strip("-.")[:60] or "docs"
    return SourceSpec(
        name, location, internal, base_url, tuple(include), tuple(exclude), tuple(spaces)
    )


def kind_of(location: str) -> str:
    """`folder` (also for one file), `website`, `github`, or a key of SERVICES."""
    kind = location.partition(":")[0].lower() if ":" in location else ""
    if kind in ("http", "https"):
        return "website"
    return kind if kind in SERVICES or kind == "github" else "folder"


def split_repository(target: str) -> tuple[str, str, str]:
    """`OWNER/REPO[/FOLDER][@REF]` as the repository, the folder and the ref."""
    found = _REPOSITORY.fullmatch(target)
    if not found or ".." in target.partition("@")[2]:
        raise UsageError(f"github:{target} names no repository. Write it as github:OWNER/REPO.")
    return found[1], found[2] or "", found[3] or ""


def _locate(typed: str, folder: Path, must_exist: bool) -> tuple[str, str]:
    """The location and a default name."""
    if not typed:
        raise UsageError(f"The source is empty. Give {_KINDS} or github:OWNER/REPO.")
    kind, target = kind_of(typed), typed.partition(":")[2].strip()
    if on_github := _ON_GITHUB.fullmatch(typed):
        repository, ref, below = on_github.groups("")
        kind, target = "github", repository + below + (ref and f"@{ref}")
    if kind == "github":
        repository, below, ref = split_repository(target)
        path = f"{repository}/{below}".rstrip("/")
        return f"github:{path}{f'@{ref}' if ref else ''}", repository.partition("/")[2]
    if kind == "website":
        address = _address(typed)
        name = (address.hostname or "").removeprefix("www.")
        return address._replace(path=address.path or "/").geturl(), name
    if kind == "notion" and ("://" not in target or re.search(r"notion\.(so|site)\b", target)):
        if target:
            raise UsageError("Write just notion: and share the pages with the integration.")
        target = SERVICES[kind]
    if kind in SERVICES:
        if not target:
            raise UsageError(f"{typed} needs an address, as in {kind}:{SERVICES[kind]}.")
        address = _address(target if "://" in target else f"https://{target}")
        if kind == "intercom" and (address.hostname or "").endswith("intercom.help"):
            raise UsageError(f"Give Intercom's API, as in intercom:{SERVICES[kind]}.")
        return f"{kind}:{address.scheme}://{address.netloc}{_service_path(address)}", kind
    return _path(typed, folder, must_exist)


def _address(text: str) -> SplitResult:
    if re.match(r"[^/]*//[^/]*@", text):
        raise UsageError("An address may not hold a password. Credentials go in the environment.")
    if not web_url(text):
        raise UsageError(f"{text} is not a web address. Write it as https://help.example.com/.")
    address = urlsplit(text)  # Keeps the spelling under which the source is stored.
    return address._replace(netloc=address.netloc.lower(), fragment="")


def _service_path(address: SplitResult) -> str:
    """People paste a page's address; only a proxy's prefix belongs to the base."""
    page = r"/(?:hc|wiki|api|support|a|agent|articles|c|t|latest|categories|v1)(?:/.*)?$"
    return re.sub(page, "", address.path).rstrip("/")


def _spaces_in(typed: str) -> list[str]:
    keys = ",".join(parse_qs(typed.partition("?")[2]).get("spaces", []))
    return re.findall(r"/spaces/([^/?#]+)", typed) or [key for key in keys.split(",") if key]


def _path(typed: str, folder: Path, must_exist: bool) -> tuple[str, str]:
    path = Path(os.path.normpath(folder / os.path.expanduser(typed)))  # noqa: PTH111
    if not os.path.lexists(path):
        if kind := re.match(r"([A-Za-z]{2,}):", typed):
            raise UsageError(
                f"Unknown kind of source {kind[1]}. Give {_KINDS} or github:OWNER/REPO."
            )
        if must_exist:
            is_host = _HOST.fullmatch(typed)
            hint = f"For a website, write https://{typed}" if is_host else "Check the path"
            raise UsageError(f"There is no file or folder {path}. {hint}.")
    return str(path), path.stem if path.suffix and not os.path.isdir(path) else path.name  # noqa: PTH112
