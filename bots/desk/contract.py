"""The public name of `bots.contract`, which lies below the desk, the ledger and the adapters."""

from bots.contract import *  # noqa: F403
