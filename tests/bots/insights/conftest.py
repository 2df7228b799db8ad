import pytest

from tests.bots.insights.shop import Shop


@pytest.fixture
async def shop(office, index_pages, tmp_path):
    return Shop(office, index_pages, tmp_path)
