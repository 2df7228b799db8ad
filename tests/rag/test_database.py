import pytest
from sqlalchemy import text

from rag.database import postgres_engine
from rag.errors import UsageError


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("hunter2", "not an address"),
        ("mysql://me:hunter2@127.0.0.1/db", "must name PostgreSQL"),
        ("postgresql://me:hunter2@127.0.0.1/db?sslmode=on", "sslmode must be one of"),
        ("postgresql://me:hunter2@127.0.0.1/db?colour=red", "colour is not supported"),
    ],
)
def test_a_wrong_address_is_explained_without_its_password(url, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        postgres_engine(url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.full
def test_the_engine_outlives_a_restart_of_the_server(postgres):
    engine = postgres_engine(postgres.url.replace("postgresql:", "postgres:") + "?sslmode=disable")
    for _ in range(2):
        with engine.connect() as connection:
            assert connection.scalar(text("SELECT 1")) == 1
        postgres.restart()
    engine.dispose()
