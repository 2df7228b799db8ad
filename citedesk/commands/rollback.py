from citedesk.source_options import Json


def rollback(as_json: Json = False) -> None:
    """Return to the index as it was before the last sync that changed it."""
    from citedesk.settings import load_settings
    from citedesk.sync_output import finish
    from citedesk.wiring.index import open_store
    from rag.index.rollback import roll_back

    settings = load_settings()
    finish(settings, roll_back(open_store(settings)), as_json=as_json)
