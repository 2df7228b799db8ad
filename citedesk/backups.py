"""Backup, restore, `forget` and the move to servers: each concerns the ledger and the index."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import Timeout

from bots.ledger import copies, transfer
from bots.ledger.backups import Backup, open_backup, scratch_file, write_backup
from bots.ledger.database import DamagedLedgerError, Ledger, rows_of
from bots.ledger.erasure import forget_person
from citedesk.settings import Settings
from citedesk.wiring.index import open_catalog, open_store
from citedesk.wiring.ledger import has_ledger, ledger_path, open_ledger, serving_lock
from rag.errors import CitedeskError, UsageError
from rag.index.transfer import export_state, import_state, move_index, plan_undo, undo_import


@dataclass(slots=True)
class Restored:
    questions: int
    previous: Path | None = None
    """A backup that undoes the restore."""
    damaged: Path | None = None
    """Where a damaged ledger was set aside."""
    added: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    still_removed: list[str] = field(default_factory=list)
    """These three name sources."""


def back_up(settings: Settings, path: Path) -> int:
    """Returns the number of questions."""
    _require_data(settings)
    with open_ledger(settings) as ledger:
        return write_backup(ledger, path, export_state(open_store(settings)))


def restore_from(settings: Settings, path: Path) -> Restored:
    store = open_store(settings)
    with open_backup(path) as backup:
        done = Restored(backup.rows["questions"])
        store.reset_unreadable_state()
        if has_ledger(settings) or store.state().sources:
            is_undo = path.resolve() == (settings.data_dir / "before-restore.zip").resolve()
            done.previous = settings.data_dir / f"before-{'undo' if is_undo else 'restore'}.zip"
        if _is_damaged(settings):
            done.previous = None
            with scratch_file(settings.data_dir) as draft:
                with Ledger.at_path(draft) as ledger:
                    _restore(settings, ledger, backup, done)
                # It would undo an earlier restore, and be taken for this one's.
                if (stale := settings.data_dir / "before-restore.zip").exists():
                    stale.replace(stale.with_stem("before-earlier-restore"))
                done.damaged = copies.set_aside(ledger_path(settings), replacement=draft)
        else:
            with open_ledger(settings) as ledger:
                _restore(settings, ledger, backup, done)
        return done


def _restore(settings: Settings, ledger: Ledger, backup: Backup, done: Restored) -> None:
    """A backup whose damage shows halfway changes nothing, not even the last undo."""
    store = open_store(settings)
    sources = store.state().sources.keys()
    with ledger.read() as db:
        undo = {"ledger": transfer.plan_undo(db, backup.rows_of)}
    undo["index"] = plan_undo(store, backup.sources)
    with ExitStack() as stack:
        if done.previous:
            draft = stack.enter_context(scratch_file(done.previous.parent))
            write_backup(ledger, draft, export_state(store), undo)
        with ledger.write() as db:
            if backup.undo:
                transfer.undo(db, **backup.undo["ledger"])
            transfer.restore(db, backup.rows_of)
            if done.previous:
                draft.replace(done.previous)
            if backup.undo:
                undo_import(
                    store, backup.sources, backup.undo["index"], open_catalog(settings).declared
                )
            done.still_removed = import_state(store, backup.sources)
    now = store.state().sources.keys()
    done.added, done.dropped = sorted(now - sources), sorted(sources - now)


def _is_damaged(settings: Settings) -> bool:
    try:
        if has_ledger(settings) and not settings.database_url:
            with open_ledger(settings) as ledger:
                ledger.verify()
    except DamagedLedgerError:
        return True
    return False


def forget_everywhere(settings: Settings, user_id: str) -> tuple[int, int, list[str]]:
    """Returns the numbers of their questions and other rows, and what was done to other files."""
    if not has_ledger(settings):
        raise UsageError(f"There is no ledger in {settings.data_dir}. Check CITEDESK_DATA_DIR.")
    with open_ledger(settings) as ledger:
        questions, others = forget_person(ledger, user_id)
    open_store(settings).scrub_history()
    if settings.database_url and has_ledger(embedded := _embedded(settings)):
        forget_everywhere(embedded, user_id)  # `migrate` left this copy.
    notes = copies.forget_in(ledger_path(settings), user_id, is_known=bool(questions or others))
    return questions, others, notes


def move_to_servers(settings: Settings) -> int:
    """The ledger goes last and in one transaction, so a failed move can simply be repeated."""
    if not settings.database_url:
        raise UsageError("Set CITEDESK_DATABASE_URL, and CITEDESK_CHROMA_URL, to the new servers.")
    _require_data(embedded := _embedded(settings))
    try:
        with serving_lock(embedded), open_ledger(embedded) as old, open_ledger(settings) as new:
            with new.read() as db:
                if transfer.count_questions(db):
                    raise CitedeskError("The database already holds questions. Use an empty one.")
            if settings.chroma_url:
                move_index(open_store(embedded), open_store(settings))
            with old.snapshot() as source, new.write() as target:
                transfer.copy_in(target, partial(rows_of, source))
                return transfer.count_questions(target)
    except Timeout:
        raise CitedeskError("The bot is serving from the embedded ledger. Stop it first.") from None


def _embedded(settings: Settings) -> Settings:
    return settings.model_copy(update={"database_url": None, "chroma_url": None})


def _require_data(settings: Settings) -> None:
    if not has_ledger(settings) and not open_store(settings).history():
        raise UsageError(f"Nothing is stored in {settings.data_dir}. Check CITEDESK_DATA_DIR.")
