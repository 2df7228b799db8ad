from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from citedesk.settings.group import SettingsGroup
from citedesk.settings.storage import UserPath


def _abbreviate(day: Any) -> Any:
    return day.lower()[:3] if isinstance(day, str) else day


Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class InsightSettings(SettingsGroup):
    """Keeping the docs and answers current"""

    auto_follow_up: bool = Field(
        default=False,
        description="When a sync closes a gap, send the answer to its threads without a click.",
    )
    auto_correct: bool = Field(
        default=False, description="Edit outdated answers with a dated correction without a click."
    )
    gate_questions: UserPath | None = Field(
        default=None, description="A question file that each sync must still answer to go live."
    )
    gate_sample: int = Field(
        default=50,
        ge=0,
        le=1000,
        description="How many questions with answers voted helpful each sync is asked; 0 for none.",
    )
    gate_tolerance: float = Field(
        default=0.1,
        ge=0,
        le=1,
        description="A sync is held when it loses more than this share of the gate's answers.",
    )
    digest_day: Annotated[Weekday, BeforeValidator(_abbreviate)] | None = Field(
        default=None,
        description="The day (mon to sun) of a weekly digest in the staff channel, at 09:00.",
    )
