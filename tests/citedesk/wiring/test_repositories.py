import asyncio
import os
from types import SimpleNamespace

import pytest

from citedesk.settings import load_settings
from citedesk.wiring.repositories import build_repository_cache
from ingestion.repositories import DAY, RepositoryCache
from rag.errors import CitedeskError
from rag.outside.repositories import BusyError, TooLargeError


@pytest.fixture
def jobs(tmp_path):
    """Records the indexing jobs instead of running them."""
    jobs = SimpleNamespace(names=[], now=1000.0, gate=asyncio.Event())
    jobs.gate.set()

    async def fill(name, folder):
        jobs.names.append(name)
        folder.mkdir(parents=True, exist_ok=True)
        await jobs.gate.wait()
        if name == "a/broken":
            raise CitedeskError("It broke.")
        return True

    jobs.root = tmp_path / "repositories"
    limits = {"count": 2, "fresh_seconds": 7 * DAY, "indexing_seconds": 60}
    jobs.cache = RepositoryCache(jobs.root, fill, None, **limits, clock=lambda: jobs.now)
    return jobs


def kept(jobs):
    return sorted(folder.name for folder in jobs.root.iterdir())


async def test_the_least_recently_used_goes(jobs):
    for name, used in (("a/one", 2), ("a/two", 1)):
        await jobs.cache.prepare(name)
        os.utime(jobs.root / name.replace("/", "+") / "indexed-at", (used, used))
    await jobs.cache.prepare("a/three")
    assert kept(jobs) == ["a+one", "a+three"]


async def test_an_old_copy_is_read_again_or_removed(jobs):
    for name in ("a/one", "a/two", "A/One"):
        await jobs.cache.prepare(name)
    jobs.now += 7 * DAY
    await jobs.cache.prepare("a/one")
    assert (jobs.names, kept(jobs)) == (["a/one", "a/two", "a/one"], ["a+one"])


async def test_a_failed_job_leaves_nothing(jobs):
    with pytest.raises(CitedeskError):
        await jobs.cache.prepare("a/broken")
    assert kept(jobs) == []


async def test_two_askers_share_a_job_and_a_third_is_turned_away(jobs):
    jobs.gate.clear()
    both = asyncio.gather(jobs.cache.prepare("a/one"), jobs.cache.prepare("a/one"))
    await asyncio.sleep(0)
    with pytest.raises(BusyError):
        await jobs.cache.prepare("a/two")
    jobs.gate.set()
    await both
    assert jobs.names == ["a/one"]


async def test_a_large_repository_is_refused_and_not_fetched_again(github):
    github.add("a/big", {"README.md": "Words and words. " * 1000})
    cache = build_repository_cache(
        load_settings({**github.environment, "CITEDESK_REPOSITORY_MEGABYTES": "0.01"})
    )
    for _ in range(2):
        with pytest.raises(TooLargeError, match="CITEDESK_REPOSITORY_MEGABYTES"):
            await cache.prepare("a/big")
    assert len(github.downloads.requests) == 1


async def test_a_large_archive_is_refused(github):
    github.add("a/big", {"video.mp4": bytes(3_000_000), "README.md": "Hello there."})
    settings = load_settings({**github.environment, "CITEDESK_REPOSITORY_MEGABYTES": "0.01"})
    with pytest.raises(TooLargeError):
        await build_repository_cache(settings).prepare("a/big")
