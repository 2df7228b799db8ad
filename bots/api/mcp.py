"""The MCP server's two tools."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from bots.api.shapes import ReplyObject, SearchResult, Section
from bots.desk.calls import Calls, RefusedError
from rag.errors import UsageError
from rag.exchange import article_json


def build_server(calls: Calls) -> MCPServer:
    server = MCPServer("citedesk", instructions="Searches a help center, and answers from it.")

    @server.tool()
    async def search_docs(query: str) -> SearchResult:
        """Find the sections of the help center that are nearest to a query, with their links."""
        with _refusals():
            hits = await calls.search(query)
        sections = [
            Section(**article_json(one), heading=one.heading_path, text=one.text)
            for one in hits.passages
        ]
        return SearchResult(passages=sections, notice=hits.notice)

    @server.tool()
    async def ask(question: str) -> ReplyObject:
        """Get a checked answer with citations. `outcome` is not_found if the docs have none."""
        with _refusals():
            return ReplyObject.of(await calls.ask(question))

    return server


@contextmanager
def _refusals() -> Iterator[None]:
    """The SDK tells the client the message of no other error."""
    try:
        yield
    except (UsageError, RefusedError) as error:
        raise ToolError(str(error)) from None
