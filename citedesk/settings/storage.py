from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from citedesk.settings.group import SettingsGroup

UserPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class StorageSettings(SettingsGroup):
    """Storage"""

    data_dir: UserPath = Field(
        default=Path(".citedesk"),
        validate_default=True,
        description="The folder for all stored state: the index and the ledger.",
    )
    config: UserPath = Field(
        default=Path("citedesk.toml"),
        validate_default=True,
        description="The optional file of per-source and per-channel options.",
    )
    database_url: SecretStr | None = Field(
        default=None,
        description="PostgreSQL for several replicas, as postgresql://user:password@host/name.",
    )
    chroma_url: str | None = Field(
        default=None, description="A Chroma server for several replicas, as http://host:8000."
    )
