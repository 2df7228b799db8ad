"""A scratch installation whose docs a benchmark rewrites."""

import shutil

from citedesk.settings import Settings
from citedesk.wiring.sync import build_syncer


def read_articles(data):
    folder = data / "plausible" / "docs"
    return {p.relative_to(folder).as_posix(): p.read_text("utf-8") for p in folder.rglob("*.md")}


class Installation:
    def __init__(self, folder, database_url=None):
        self.docs = folder / "docs"
        self.settings = Settings(
            data_dir=folder / "data", config=folder / "citedesk.toml", database_url=database_url
        )

    def sync(self, articles, **options):
        """Makes these the only articles. Returns the live generation."""
        shutil.rmtree(self.docs, ignore_errors=True)
        for name, text in articles.items():
            (self.docs / name).parent.mkdir(parents=True, exist_ok=True)
            (self.docs / name).write_text(text, "utf-8")
        syncer = build_syncer(self.settings)
        record = syncer.ingest([syncer.catalog.resolve(str(self.docs), **options)], force=True)
        if record.status != "ok":
            raise SystemExit(record.summary)
        return record.generation
