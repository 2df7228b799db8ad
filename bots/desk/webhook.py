"""Sends an event as Standard Webhooks specifies."""

import asyncio
import base64
import hmac
from datetime import datetime

import httpx

from bots.contract import DeliveryError
from bots.desk.team import Webhook
from rag.remote import UNPROXIED

PLATFORM = "webhook"
"""Stands for a platform in the outbox."""
SECONDS = 20.0
LONGEST_WAIT = 3600.0
MAX_ATTEMPTS = 78
"""About three days."""


class RefusedError(DeliveryError):
    def __init__(self, response: httpx.Response) -> None:
        status, pause = response.status_code, response.headers.get("Retry-After", "")
        fix = " Redirects are not followed: set the final address." * (300 <= status < 400)
        super().__init__(
            f"The webhook answered {status}.{fix}", "final" if status == 410 else "retry"
        )
        self.retry_after = float(pause) if pause.isdecimal() else 0.0


def wait_after(error: DeliveryError, attempts: int, first_retry: float) -> float:
    asked = error.retry_after if isinstance(error, RefusedError) else 0.0
    return min(max(first_retry * 4.0**attempts, asked), LONGEST_WAIT)


async def send(webhook: Webhook | None, event_id: str, body: str, now: datetime) -> None:
    """Raises DeliveryError, which never names the address: that may hold a token."""
    if webhook is None:
        raise DeliveryError("CITEDESK_HANDOFF_WEBHOOK_URL is no longer set.", "final")
    timestamp = str(int(now.timestamp()))
    signature = hmac.digest(webhook.key, f"{event_id}.{timestamp}.{body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "citedesk",
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    # Making a client reads the certificates from disk.
    client = await asyncio.to_thread(httpx.AsyncClient, mounts=UNPROXIED, timeout=None)
    try:
        async with (
            asyncio.timeout(SECONDS),
            client,
            client.stream("POST", webhook.url, content=body, headers=headers) as response,
        ):
            if not response.is_success:
                raise RefusedError(response)
    except (httpx.HTTPError, TimeoutError) as error:
        raise DeliveryError(
            f"Cannot reach the webhook ({type(error).__name__}).", "retry"
        ) from None
