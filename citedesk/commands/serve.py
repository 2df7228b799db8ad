def serve() -> None:
    """Answer in Slack, Discord and the HTTP API, sync every night, and serve the health port."""
    from citedesk.logs import configure_logging
    from citedesk.settings import load_settings
    from rag.errors import UsageError

    settings = load_settings()
    if not settings.can_serve:
        raise UsageError(
            "No chat tokens are set. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN; "
            "`citedesk init` asks for them. For the HTTP API alone, set CITEDESK_API_PORT."
        )
    configure_logging(structured=True)

    from citedesk.service import run_service

    run_service(settings)
