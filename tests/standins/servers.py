"""Starts real servers on loopback. Each keeps its port and its data across a restart."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import httpx
import pg8000.native

START_SECONDS = 120


class _Server:
    stop_signal = signal.SIGINT

    def __init__(self):
        # Outside pytest's folders, which an unprivileged user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="citedesk-server-"))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        if self._process:
            return
        log = self.folder / "log"
        with log.open("ab") as output:
            self._process = self._launch(cwd=self.folder, stdout=output, stderr=output)
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        if process := self._process:
            self._process = None
            process.send_signal(self.stop_signal)
            process.wait(START_SECONDS)

    def restart(self):
        self.stop()
        self.start()


class PostgresServer(_Server):
    durable = False
    """Tests spare the fsync; a benchmark must not."""

    def __init__(self):
        self._programs = _postgres_programs()
        super().__init__()
        self._database = "postgres"
        self._account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        options = ["-D", "data", "-U", "citedesk", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(
            [self._programs / "initdb", *options],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self._account,
        )

    @property
    def url(self):
        return f"postgresql://citedesk@127.0.0.1:{self.port}/{self._database}"

    def new_database(self):
        """Makes an empty database, which `url` then names."""
        self._database = f"test_{uuid.uuid4().hex}"
        with self._connect() as connection:
            connection.run(f"CREATE DATABASE {self._database}")
        return self.url

    def _launch(self, **options):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        command = [self._programs / "postgres", "-D", "data", *address]
        command += [] if self.durable else ["-F"]
        return subprocess.Popen(command, **options, **self._account)

    def _connect(self):
        return pg8000.native.Connection(
            "citedesk", "127.0.0.1", "postgres", self.port, timeout=60, ssl_context=False
        )

    def _answers(self):
        try:
            self._connect().close()
        except (pg8000.native.Error, OSError):
            return False
        return True


class ChromaServer(_Server):
    stop_signal = signal.SIGKILL

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def _launch(self, **options):
        program = Path(sys.executable).with_name("chroma")
        address = ["--host", "127.0.0.1", "--port", str(self.port)]
        return subprocess.Popen([program, "run", "--path", "data", *address], **options)

    def _answers(self):
        try:
            return httpx.get(f"{self.url}/api/v2/heartbeat", trust_env=False).is_success
        except httpx.TransportError:
            return False


def _postgres_programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        raise RuntimeError("These tests need PostgreSQL: apt-get install postgresql")
    return Path(found).resolve().parent
