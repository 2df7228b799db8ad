"""The model path against llama.cpp: `python -m benchmarks.real_model MODEL.gguf`.

Starts `llama-server` from the PATH on loopback and asks about the sample help center. Exits 1 if
the protocol fails, a budget is passed, or a reply holds a number or mark without a source.
"""

import asyncio
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from citedesk.settings import Settings, load_settings
from citedesk.wiring.answers import build_answerer
from citedesk.wiring.index import SAMPLE
from citedesk.wiring.sync import build_syncer
from rag.exchange import Question, Reply

QUESTIONS = [
    "How long do I have to ask for a refund?",
    "How much is express shipping?",
    "Can I get a refund after 30 days?",
    "What is the restocking fee for a refund?",
    "환불은 며칠 이내인가요?",
]
# A slow machine must not turn the run into a test of the deadline alone.
SECONDS = "600"


@contextmanager
def llama_server(model: str) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1 --threads 1"
    command = ["llama-server", "--log-disable", "--model", model, *options.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    sys.exit(f"llama-server could not load {model}.")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def _is_ready(address: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(address, trust_env=False).is_success
    return False


def faults(reply: Reply, settings: Settings) -> Iterator[str]:
    """Checked here with none of the verifier's code."""
    if reply.outcome == "error" or "generate: failed" in reply.log:
        yield "a request failed"
    if reply.llm_calls > settings.max_model_calls:
        yield f"{reply.llm_calls} model calls"
    if reply.outcome != "answered":
        return
    marks = {int(n) for n in re.findall(r"\[(\d+)\]", reply.text)}
    if not marks or marks != {citation.n for citation in reply.citations}:
        yield "the marks and the citations differ"
    prose = re.sub(r"\[\d+\]|^[> ]*\d+\. ", "", reply.text, flags=re.MULTILINE)
    cited = " ".join(citation.passage.search_text for citation in reply.citations)
    if invented := set(re.findall(r"\d+", prose)) - set(re.findall(r"\d+", cited)):
        yield f"numbers without a source: {sorted(invented)}"


async def ask_all(settings: Settings) -> list[str]:
    found: list[str] = []
    answerer = build_answerer(settings)
    for text in QUESTIONS:
        reply = await answerer.answer(Question(text))
        print(f"\n{text}\n{reply.outcome}, {reply.llm_calls} calls, {reply.tokens} tokens")
        print(*(f"  {line}" for line in reply.log), reply.text, sep="\n", flush=True)
        found += [f"{text} {fault}" for fault in faults(reply, settings)]
    return found


def main() -> None:
    if len(sys.argv) != 2 or not shutil.which("llama-server"):
        sys.exit("Usage: python -m benchmarks.real_model MODEL.gguf; needs llama-server.")
    with tempfile.TemporaryDirectory() as folder, llama_server(sys.argv[1]) as address:
        settings = load_settings(
            {
                "CITEDESK_DATA_DIR": folder,
                "CITEDESK_CONFIG": str(Path(folder) / "citedesk.toml"),
                "CITEDESK_MODEL": "local",
                "OPENAI_BASE_URL": address,
                "CITEDESK_MODEL_EXTRA_BODY": '{"max_tokens": 80, "seed": 1}',
                "CITEDESK_DEADLINE_SECONDS": SECONDS,
                "CITEDESK_MODEL_TIMEOUT_SECONDS": SECONDS,
            }
        )
        syncer = build_syncer(settings)
        syncer.ingest([syncer.catalog.resolve(str(SAMPLE))])
        found = asyncio.run(ask_all(settings))
    print("", *found or ["The protocol worked and the verifier held."], sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
