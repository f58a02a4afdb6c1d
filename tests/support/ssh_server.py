"""A real sshd on loopback, with throwaway keys, behind a relay that can drop the connection."""

import getpass
import os
import shutil
import socket
import subprocess
from pathlib import Path

from source_checks import until
from tcp_relay import Relay

SSHD = shutil.which("sshd", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
SSH = shutil.which("ssh")


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class SshServer:
    """`bin` holds an `ssh` that reads our configuration alone. It knows the hosts prod, jumped, locked and stranger."""

    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "bin"
        for name, passphrase in (("host", ""), ("user", ""), ("locked", "open sesame")):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", folder / name], check=True)
        (folder / "authorized").write_text((folder / "user.pub").read_text() + (folder / "locked.pub").read_text())
        (folder / "known").write_text("ours " + (folder / "host.pub").read_text())
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.relay = Relay(self._port)
        self._configure_client()
        self._sshd = self._start()

    def log_in_to(self, home, tools=None):
        """Sessions start in `home`, after a greeting such as login scripts print."""
        path = tools or os.defpath
        script(self.folder / "login", f"echo Welcome; cd '{home}' && PATH='{path}' && exec $SSH_ORIGINAL_COMMAND")

    def close(self):
        self.relay.close()
        self._sshd.terminate()
        self._sshd.wait()

    def _configure_client(self):
        (self.folder / "config").write_text(f"""
            Host jumped
                ProxyJump prod
                Port {self._port}
            Host locked
                IdentityFile {self.folder}/locked
            Host stranger
                HostKeyAlias theirs
            Host * !locked
                IdentityFile {self.folder}/user
            Host *
                HostName 127.0.0.1
                Port {self.relay.port}
                User {getpass.getuser()}
                IdentitiesOnly yes
                IdentityAgent none
                KexAlgorithms curve25519-sha256
                HostKeyAlias ours
                UserKnownHostsFile {self.folder}/known
                GlobalKnownHostsFile none
                StrictHostKeyChecking yes
        """)
        script(self.bin / "ssh", f"exec {SSH} -F '{self.folder}/config' \"$@\"")

    def _start(self):
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # run as root, sshd will not start without it
        settings = {
            "ListenAddress": f"127.0.0.1:{self._port}",
            "HostKey": self.folder / "host",
            "AuthorizedKeysFile": self.folder / "authorized",
            "AuthenticationMethods": "publickey",
            "ForceCommand": self.folder / "login",
            "SetEnv": f"HOME={self.folder}",
            "PermitUserRC": "no",
            "StrictModes": "no",
            "PidFile": "none",
        }
        log = self.folder / "log"
        log.touch()
        options = [f"-o{name}={value}" for name, value in settings.items()]
        sshd = subprocess.Popen([SSHD, "-D", "-f", os.devnull, "-E", log, *options])
        until(lambda: "Server listening" in log.read_text() or sshd.poll() is not None)
        assert sshd.poll() is None, log.read_text()
        return sshd
