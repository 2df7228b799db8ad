"""All settings, from the environment and then `.env`."""

import io
import os
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream
from pydantic import SecretStr, ValidationError

from citedesk.logs import remember_secrets
from citedesk.settings.beyond import BeyondSettings
from citedesk.settings.credentials import CredentialSettings
from citedesk.settings.desk import DeskSettings
from citedesk.settings.insights import InsightSettings
from citedesk.settings.model import ModelSettings
from citedesk.settings.platforms import PlatformSettings
from citedesk.settings.search import SearchSettings
from citedesk.settings.storage import StorageSettings
from citedesk.settings.sync import SyncSettings
from rag.errors import UsageError
from rag.files.text import read_text


class Settings(
    PlatformSettings,
    SyncSettings,
    DeskSettings,
    ModelSettings,
    SearchSettings,
    StorageSettings,
    CredentialSettings,
    BeyondSettings,
    InsightSettings,
):
    def secrets(self) -> list[str]:
        """The values that must never reach a log or a reply."""
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


def read_env_file(path: Path) -> dict[str, str]:
    values = {}
    for line in parse_stream(io.StringIO(read_text(path) if path.is_file() else "")):
        if line.error:
            raise UsageError(f"{path}, line {line.original.line}: write it as NAME=value.")
        if line.key and line.value is not None:
            values[line.key.upper()] = line.value
    return values


def load_settings(
    environ: Mapping[str, str] = os.environ, env_file: Path = Path(".env")
) -> Settings:
    """An empty value counts as unset."""
    given = {**read_env_file(env_file), **environ}
    names = {field.alias for field in Settings.model_fields.values()}
    try:
        settings = Settings.model_validate(
            {name: text.strip() for name, text in given.items() if name in names and text.strip()}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        name = problem["loc"][0] if problem["loc"] else "Settings"
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        raise UsageError(f"{name}: {cause}. Correct it in the environment or in .env.") from None
    remember_secrets(settings.secrets())
    return settings
