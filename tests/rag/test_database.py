import shutil
import subprocess

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from rag.database import postgres_engine
from rag.errors import UsageError
from tests.standins.servers import PostgresServer


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("hunter2", "not an address"),
        ("mysql://me:hunter2@127.0.0.1/db", "must name PostgreSQL"),
        ("postgresql://me:hunter2@127.0.0.1/db?sslmode=on", "sslmode must be one of"),
        ("postgresql://me:hunter2@127.0.0.1/db?colour=red", "colour is not supported"),
        ("postgresql://me:hunter2@127.0.0.1/db?connect_timeout=soon", "whole number"),
        ("postgresql://me:hunter2@127.0.0.1/db?gssencmode=require", "gssencmode must be"),
        ("postgresql://me:hunter2@127.0.0.1/db?sslcert=none.pem", "cannot use sslcert"),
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


def ask(url, query):
    engine = postgres_engine(url)
    try:
        with engine.begin() as connection:
            return connection.scalar(text(query))
    finally:
        engine.dispose()


@pytest.mark.full
def test_a_hosted_address_works_and_its_safeguards_hold():
    with PostgresServer() as server:
        for user in ("scram", "clear", "certified"):
            ask(server.url, f"CREATE USER {user} PASSWORD 'hunter2'; SELECT 1")
        data = server.folder / "data"
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=certified"
        files = " -keyout server.key -out server.crt"
        subprocess.run((certify + files).split(), cwd=data, check=True, capture_output=True)
        shutil.chown(data / "server.key", data.stat().st_uid)
        (data / "postgresql.auto.conf").write_text("ssl=on\nssl_ca_file='server.crt'")
        (data / "pg_hba.conf").write_text(
            "host all scram all scram-sha-256\nhost all clear all password\n"
            "hostssl all certified all cert\nhost all all all trust\n"
        )
        server.restart()

        def url(user, options):
            return f"{server.url.replace('citedesk@', f'{user}:hunter2@')}?{options}"

        hosted = "sslmode=require&channel_binding=require&connect_timeout=1&keepalives_idle=30"
        hosted += "&target_session_attrs=read-write&options=-c%20search_path%3Dbot"
        outlasts_connecting = "SELECT current_setting('search_path'), pg_sleep(1.2)"
        assert ask(url("scram", hosted), outlasts_connecting) == "bot"
        assert ask(url("scram", "channel_binding=disable"), "SELECT 1") == 1
        identity = f"sslcert={data}/server.crt&sslkey={data}/server.key"
        assert ask(url("certified", identity), "SELECT current_user") == "certified"
        for user, mode in (("scram", "disable"), ("clear", "require"), ("citedesk", "require")):
            with pytest.raises(DBAPIError, match="needs SCRAM over TLS"):
                ask(url(user, f"sslmode={mode}&channel_binding=require"), "SELECT 1")
