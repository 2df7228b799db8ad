"""Builds the tools from CITEDESK_PLACES and the [tools] table."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from citedesk.settings import Settings
from citedesk.settings.config_file import read_section
from rag.branches import Branch
from rag.errors import UsageError

if TYPE_CHECKING:
    from rag.drafts.writer import Writer
    from rag.tools.places.dialogue import PlacesDialogue
    from rag.tools.tool import Tool

logger = logging.getLogger(__name__)


class ToolsTable(BaseModel, extra="forbid", defer_build=True):
    modules: tuple[str, ...] = ()
    default: tuple[str, ...] | None = None
    """The tools of a channel that lists none; all of them when left out."""


def build_tools_branch(settings: Settings, writer: "Writer | None") -> Branch | None:
    has_file = settings.config.exists()
    table = read_section(settings.config, "tools", ToolsTable) if has_file else None
    modules, default = (table.modules, table.default) if table else ((), None)
    if not (settings.places or modules or default or writer):
        return None
    from rag.tools.registry import load_tools

    places, built_in = _places(settings, settings.places) if settings.places else (None, [])
    tools = load_tools(modules, settings.config.parent, built_in)
    if unknown := sorted(set(default or ()) - set(tools)):
        known = ", ".join(tools) or "none"
        raise UsageError(f"{settings.config}: tools.default: no tool {unknown[0]}. Known: {known}.")
    if len(tools) > len(built_in) and not settings.model:
        logger.warning("Your own tools are called by a chat model. Set CITEDESK_MODEL to use them.")
    if not tools:
        return None
    from rag.tools.branch import ToolsBranch

    allowed = frozenset(tools if default is None else default)
    return ToolsBranch(tools, allowed, places, writer, settings.tool_seconds)


def _places(settings: Settings, path: Path) -> tuple["PlacesDialogue", list["Tool"]]:
    from rag.tools.places.dialogue import PlacesDialogue
    from rag.tools.places.finder import Finder
    from rag.tools.places.geocoder import Geocoder
    from rag.tools.places.request import nouns_for
    from rag.tools.places.table import read_places

    geocoder = Geocoder(settings.geocoder_url) if settings.geocoder_url else None
    finder = Finder(read_places(path).places, geocoder)
    nouns = settings.place_words or nouns_for(path.stem)
    return PlacesDialogue(finder, nouns), [finder.as_tool(nouns)]
