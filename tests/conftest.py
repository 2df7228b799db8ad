"""Every test runs in an empty folder with none of the developer's settings."""

import os
import pkgutil

import pytest
from hypothesis import settings

from citedesk.cli import QUIET_LIBRARIES
from citedesk.settings import Settings
from tests import fixtures

pytest_plugins = [f"tests.fixtures.{m.name}" for m in pkgutil.iter_modules(fixtures.__path__)]

os.environ.update(QUIET_LIBRARIES)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    for field in Settings.model_fields.values():
        monkeypatch.delenv(field.alias, raising=False)
    monkeypatch.chdir(tmp_path)
