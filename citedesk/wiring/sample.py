"""Decides when the terminal talks about the bundled sample."""

import sys

from citedesk.settings import Settings
from citedesk.wiring.index import open_catalog, open_store, sample_settings


def has_own_docs(settings: Settings) -> bool:
    return bool(open_store(settings).state().live or open_catalog(settings).specs())


def own_or_sample(settings: Settings) -> Settings:
    """The sample's settings from `citedesk start` until the operator names a source."""
    sample = sample_settings(settings)
    if not open_store(sample).state().live or has_own_docs(settings):
        return settings
    print("Answering from the sample help center.", file=sys.stderr)
    return sample
