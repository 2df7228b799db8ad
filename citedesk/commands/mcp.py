from functools import partial

from rag.errors import UsageError


def mcp() -> None:
    """Be an MCP server on stdio, with the tools search_docs and ask."""
    from citedesk.settings import load_settings
    from citedesk.wiring.sample import has_own_docs, own_or_sample

    settings = own_or_sample(load_settings())
    # A client starts this in a folder of its own choice, where no ledger should appear.
    if not has_own_docs(settings):
        raise UsageError(
            f"There is no index in {settings.data_dir.resolve()}. Start `citedesk mcp` in the "
            "folder of your .env, set CITEDESK_DATA_DIR, or run `citedesk ingest SOURCE`."
        )

    from bots.api.mcp import build_server
    from citedesk.wiring.answers import build_answerer
    from citedesk.wiring.api import build_calls
    from citedesk.wiring.approved import build_approved
    from citedesk.wiring.desk import build_desk
    from citedesk.wiring.index import open_index
    from citedesk.wiring.insights import build_plugin
    from citedesk.wiring.ledger import open_ledger
    from citedesk.wiring.platforms import build_platforms

    with open_ledger(settings) as ledger:
        index = open_index(settings)
        graph = build_answerer(settings, index, build_approved(settings, ledger))
        plugin = partial(build_plugin, settings, ledger, index)
        # The platforms never connect here. They address alerts, which `serve` posts.
        platforms = build_platforms(settings)
        desk = build_desk(settings, ledger, graph, platforms, library=index, plugin=plugin)
        build_server(build_calls(settings, desk, graph, graph.parts, "mcp")).run("stdio")
