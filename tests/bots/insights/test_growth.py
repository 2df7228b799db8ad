from citedesk.settings import load_settings
from citedesk.wiring.insights import after_sync, build_gate
from citedesk.wiring.ledger import open_ledger
from tests.bots.insights.shop import PAGES
from tests.bots.insights.traffic import Traffic, sqlite_steps


def test_the_work_around_a_sync_does_not_grow_with_unrelated_answers(index_pages, monkeypatch):
    monkeypatch.setenv("CITEDESK_GATE_SAMPLE", "2")
    view, settings, steps = index_pages(PAGES).view(), load_settings(), []
    with open_ledger(settings) as ledger:
        traffic = Traffic(ledger, view)
        traffic.unanswered(3)
        traffic.answered(20, view.document("docs", "refunds.md"))
        for more, days in ((100, "14"), (3000, "7")):
            traffic.answered(more, view.document("docs", "password.md"))
            after_sync(settings)
            index_pages({"refunds.md": PAGES["refunds.md"].replace("30", days)})
            steps.append([sqlite_steps(work, settings) for work in (after_sync, build_gate)])
    for small, large in zip(*steps, strict=True):
        assert 0 < large < 2 * small, steps
