"""A first ingest of `aws-docs`, then an unchanged sync and one with a changed page."""

import json
import shutil

from benchmarks.speed.process import Options, citedesk, median_run


def compare(options: Options) -> None:
    data, work, repeats = options.data, options.work, options.repeats
    store, corpus = work / "stores" / "large", work / "large.jsonl"
    shutil.rmtree(store, ignore_errors=True)
    pages = (data / "aws-docs" / "corpus.jsonl").read_bytes().splitlines()
    corpus.write_bytes(b"\n".join(pages))
    first = citedesk(store, "ingest", corpus, "--json")
    report = first.records[0]
    print(
        f"First ingest: {first.seconds:.1f} s, {first.megabytes} MB, {report['embedded']} passages,"
        f" {report['encoder_seconds'] / first.seconds:.0%} inside the encoder"
    )
    unchanged = [citedesk(store, "ingest", "--json") for _ in range(repeats)]
    changed = []
    for number in range(repeats):
        page = json.loads(pages[number])
        page["text"] += "\n\nThis sentence is new."
        pages[number] = json.dumps(page).encode()
        corpus.write_bytes(b"\n".join(pages))
        changed.append(citedesk(store, "ingest", "--json"))
    for label, run in (("Unchanged", median_run(unchanged)), ("One page", median_run(changed))):
        share, embedded = run.seconds / first.seconds, run.records[0]["embedded"]
        print(f"{label}: {run.seconds:.2f} s, {share:.1%} of the first, {embedded} embedded")
