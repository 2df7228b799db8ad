"""Cold commands beside the time to import the libraries that each needs."""

import sys

from benchmarks.speed.process import Options, citedesk, measure, median_run

COMMANDS = {
    ("--help",): "typer",
    ("ask", "how do I turn on 2FA?"): "typer, pydantic, dotenv, rich.markdown, langgraph.graph, "
    "chromadb, onnxruntime, tokenizers, Stemmer",
}


def compare(options: Options) -> None:
    data, work, repeats = options.data, options.work, options.repeats
    store = work / "stores" / "citedesk"
    citedesk(store, "ingest", data / "plausible" / "docs")
    for arguments, libraries in COMMANDS.items():
        pairs = [
            (citedesk(store, *arguments), measure(sys.executable, "-c", f"import {libraries}"))
            for _ in range(3 * repeats)
        ]
        own, imports = (median_run(list(runs)).seconds for runs in zip(*pairs, strict=True))
        print(f"{arguments[0]}: {own:.2f} s, {own / imports:.2f}× its imports ({imports:.2f} s)")
