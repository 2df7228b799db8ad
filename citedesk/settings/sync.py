import re
from datetime import time
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from citedesk.settings.group import CommaList, SettingsGroup


class SyncSettings(SettingsGroup):
    """Sources and the nightly sync"""

    sources: CommaList = Field(
        default=(),
        description="Folders or help-center addresses, separated by commas, to keep in sync.",
    )
    ingest_at: str = Field(default="04:00", description="The time of the nightly sync, as HH:MM.")
    timezone: str = Field(
        default="UTC", description="The time zone of scheduled jobs, such as Asia/Seoul."
    )

    @field_validator("ingest_at")
    @classmethod
    def _time_of_day(cls, text: str) -> str:
        if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", text):
            raise ValueError("write it as HH:MM, from 00:00 to 23:59")
        return text.zfill(5)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("give a zone's name, such as UTC or Asia/Seoul") from None

    @property
    def ingest_time(self) -> time:
        return time.fromisoformat(self.ingest_at)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
