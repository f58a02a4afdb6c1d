import gc

import pytest


@pytest.fixture(autouse=True)
def nothing_leaves_the_machine(monkeypatch):
    """Pydantic AI looks for new releases unless it is told not to, and a client with no key sends nothing."""
    for name in ("PYDANTIC_AI_NO_VERSION_CHECK", "PYDANTIC_AI_NO_BANNER", "DO_NOT_TRACK"):
        monkeypatch.setenv(name, "1")
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ADMIN_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def no_earlier_tools():
    """A tool is under replay for as long as its function lives."""
    gc.collect()
