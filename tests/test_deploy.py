import re
from pathlib import Path

from citedesk.settings import load_settings
from citedesk.wiring.search import model_cache

DEPLOY = Path(__file__).parents[1] / "deploy"


def test_a_command_run_by_hand_uses_the_systemd_services_folders(monkeypatch):
    by_hand = load_settings({}, DEPLOY / "systemd.env")
    by_hand = by_hand.data_dir, model_cache(by_hand)
    unit = re.search(r"(?m)^Environment=(.*)", (DEPLOY / "citedesk.service").read_text())
    for pair in unit[1].split():
        monkeypatch.setenv(*pair.split("="))
    service = load_settings()
    assert by_hand == (service.data_dir, model_cache(service))
