import time

import pytest


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own cache and settings, or depends on their time zone or colours."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))
    for name in ("NO_COLOR", "FORCE_COLOR", "AGENTSIGHT_TUI_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
