"""All settings, from the environment and then `.env`."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from pydantic import SecretStr, ValidationError

from citedesk.logs import remember_secrets
from citedesk.settings.api import ApiSettings
from citedesk.settings.attachments import AttachmentSettings
from citedesk.settings.beyond import BeyondSettings
from citedesk.settings.credentials import CredentialSettings
from citedesk.settings.desk import DeskSettings
from citedesk.settings.env_file import read_env_file, unquoted
from citedesk.settings.insights import InsightSettings
from citedesk.settings.model import ModelSettings
from citedesk.settings.platforms import PlatformSettings
from citedesk.settings.search import SearchSettings
from citedesk.settings.storage import StorageSettings
from citedesk.settings.sync import SyncSettings
from rag.errors import UsageError


class Settings(
    PlatformSettings,
    SyncSettings,
    DeskSettings,
    ApiSettings,
    ModelSettings,
    SearchSettings,
    StorageSettings,
    CredentialSettings,
    BeyondSettings,
    InsightSettings,
    AttachmentSettings,
):
    @property
    def can_serve(self) -> bool:
        return self.has_chat_tokens or self.api_port is not None

    def secrets(self) -> list[str]:
        """The values that must never reach a log or a reply."""
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


def load_settings(
    environ: Mapping[str, str] = os.environ, env_file: Path | None = Path(".env")
) -> Settings:
    """An empty value counts as unset."""
    names = {field.alias for field in Settings.model_fields.values()}
    given = read_env_file(env_file) if env_file else {}
    given |= {name: unquoted(text.strip()) for name, text in environ.items() if name in names}
    try:
        settings = Settings.model_validate(
            {name: text.strip() for name, text in given.items() if name in names and text.strip()}
        )
    except ValidationError as error:
        causes = {
            problem["loc"][0] if problem["loc"] else "Settings": problem["msg"]
            for problem in error.errors()
        }
        lines = (
            f"{name}: {cause.removeprefix('Value error, ').rstrip('.')}."
            for name, cause in causes.items()
        )
        raise UsageError("\n".join(lines) + " Correct it in the environment or in .env.") from None
    remember_secrets(settings.secrets())
    return settings


def misspelt_settings(
    environ: Mapping[str, str] = os.environ, env_file: Path = Path(".env")
) -> dict[str, str]:
    """Each name that looks like a setting but is none, with the nearest real one."""
    names = [str(field.alias) for field in Settings.model_fields.values()]
    given = {*read_env_file(env_file), *(name for name in environ if name.startswith("CITEDESK_"))}
    return {
        name: nearest[0]
        for name in sorted(given - set(names))
        if (nearest := get_close_matches(name, names, n=1, cutoff=0.85))
    }
