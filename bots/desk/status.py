"""The ledger's figures in words, for `/citedesk status` and `citedesk status`."""

from bots.ledger.marks import EVERYWHERE
from bots.ledger.totals import Totals
from rag.text.markdown import one_line


def status_lines(totals: Totals, daily_model_calls: int) -> list[str]:
    outcomes = ", ".join(
        f"{number:,} {outcome.replace('_', ' ')}"
        for outcome, number in sorted(totals.last_day.items())
    )
    lines = [
        f"Questions: {totals.questions:,} stored; in the last 24 hours: {outcomes or 'none'}.",
        f"Waiting: {totals.queued:,} to answer, {totals.unposted:,} to post, "
        f"{totals.handoffs_waiting:,} for a human.",
        f"Model calls today: {totals.model_calls_today:,} of {daily_model_calls:,}.",
    ]
    if failed := totals.undelivered_last_day:
        lines.append(f"Replies that could not be posted in the last 24 hours: {failed:,}.")
    if EVERYWHERE in totals.paused:
        lines.append("Paused everywhere.")
    elif totals.paused:
        lines.append(f"Paused in {', '.join(totals.paused)}.")
    if totals.modes:
        modes = ", ".join(f"{mode} in {channel}" for channel, mode in sorted(totals.modes.items()))
        lines.append(f"Modes set from chat, which override citedesk.toml: {modes}.")
    if totals.incident:
        lines.append(f"Incident notice: {one_line(totals.incident)}")
    return lines
