"""Runs a whole process and measures it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
NO_TELEMETRY = {"ANONYMIZED_TELEMETRY": "False", "HAYSTACK_TELEMETRY_ENABLED": "False"}


@dataclass(frozen=True)
class Options:
    data: Path
    work: Path
    repeats: int
    peers: list[str]
    questions: int | None
    peer_questions: int | None


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: int
    output: str

    @property
    def records(self) -> list[dict]:
        return [json.loads(line) for line in self.output.splitlines() if line.startswith("{")]


def measure(*command: object, **settings: str) -> Measured:
    """Runs in an empty folder and without the caller's citedesk settings."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("CITEDESK_")}
    environment = inherited | NO_TELEMETRY | {"PYTHONPATH": str(ROOT)} | settings
    with tempfile.TemporaryDirectory() as folder:
        output, errors = Path(folder, "output"), Path(folder, "errors")
        with output.open("w") as out, errors.open("w") as err:
            started = time.perf_counter()
            process = subprocess.Popen(
                [str(word) for word in command], stdout=out, stderr=err, env=environment, cwd=folder
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read_text()[-2000:]}")
        return Measured(seconds, usage.ru_maxrss // 1024, output.read_text())


def citedesk(data_dir: Path, *arguments: object) -> Measured:
    return measure(sys.executable, "-m", "citedesk", *arguments, CITEDESK_DATA_DIR=str(data_dir))


def median_run(runs: list[Measured]) -> Measured:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
