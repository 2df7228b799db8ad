import asyncio
import shutil

import aiohttp
import pytest

from tests.scenarios.child import Serve
from tests.standins.chat import PATIENCE, until


async def failing(serve, expected):
    """Waits until /readyz names these parts."""
    async with asyncio.timeout(2 * PATIENCE):
        while True:
            if await serve.status("readyz") == 503:
                async with aiohttp.request("GET", f"http://127.0.0.1:{serve.port}/readyz") as got:
                    parts = await got.json()
                if {name for name in parts if not parts[name]} == {"ok", *expected}:
                    return
            await asyncio.sleep(0.2)


@pytest.mark.full
async def test_serve_is_not_ready_without_its_staff_channel_or_its_folder(
    tmp_path, sample_data_dir, slack, cached_models
):
    slack.closed_channels = {slack.STAFF_CHANNEL}
    async with Serve(tmp_path, sample_data_dir, slack) as serve:
        await serve.launch()
        await failing(serve, {"slack_staff"})
        await until(lambda: slack.STAFF_CHANNEL in str(serve.logged("Not ready")))
        assert await serve.status("healthz") == 200

        shutil.rmtree(sample_data_dir)

        await failing(serve, {"slack_staff", "ledger", "storage", "index"})
        assert await serve.status("healthz") == 503
