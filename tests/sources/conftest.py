import os

import pytest
from ssh_server import SSH, SSHD, SshServer

from agentsight_tui.loaders.sources.feed import Window
from agentsight_tui.loaders.sources.feeds import open_feed


@pytest.fixture
def start_feed():
    feeds = []

    def start(source, *, follow=False, since_ns=None, until_ns=None):
        feeds.append(feed := open_feed(source, follow=follow, window=Window(since_ns, until_ns)))
        feed.start()
        return feed

    yield start
    for feed in feeds:
        feed.close()


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    if not (SSHD and SSH):
        pytest.skip("needs sshd and ssh: install openssh-server")
    server = SshServer(tmp_path_factory.mktemp("sshd"))
    yield server
    server.close()


@pytest.fixture
def home(sshd, tmp_path, monkeypatch):
    """The home folder on the test's SSH hosts."""
    home = tmp_path / "home"
    home.mkdir()
    sshd.log_in_to(home)
    sshd.relay.allowance = float("inf")
    monkeypatch.setenv("PATH", f"{sshd.bin}{os.pathsep}{os.environ['PATH']}")
    return home
