import threading

from bots.ledger.database import Ledger


def test_the_file_is_rewritten_while_a_running_bot_empties_the_log(tmp_path):
    done = threading.Event()
    with Ledger.at_path(tmp_path / "ledger.sqlite3") as ledger:

        def keep_house():
            while not done.wait(0.002):
                ledger.drop_deleted_text()

        housekeeping = threading.Thread(target=keep_house)
        housekeeping.start()
        try:
            for _ in range(20):
                ledger.rewrite_file()
                assert (tmp_path / "ledger.sqlite3-wal").stat().st_size == 0
        finally:
            done.set()
            housekeeping.join()
