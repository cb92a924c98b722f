"""The units, and the daemon's side of socket activation, readiness and the watchdog."""
import re
import shutil
import socket
import subprocess

import pytest

from product import ROOT, TIMEOUT
from service import needs_root, wait_until

UNITS = ROOT / "systemd"
pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd's tools")


def tool(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_the_units_verify():
    assert tool("systemd-analyze", "verify", UNITS / "profd.service", UNITS / "profd.socket") == ""


def test_the_sandbox_scores_three_or_lower():
    report = tool("systemd-analyze", "security", "--offline=true", UNITS / "profd.service")
    assert float(re.search(r"exposure level for profd.service: ([\d.]+)", report).group(1)) <= 3.0


@needs_root
def test_the_user_and_directories_are_made(tmp_path):
    (tmp_path / "etc").mkdir()
    tool("systemd-sysusers", f"--root={tmp_path}", UNITS / "profd.sysusers.conf")
    (tmp_path / "etc/passwd").open("a").write("root:x:0:0::/:/bin/sh\n")
    tool("systemd-tmpfiles", f"--root={tmp_path}", "--create", UNITS / "profd.tmpfiles.conf")
    uid = int(re.search(r"^profd:x:(\d+)", (tmp_path / "etc/passwd").read_text(), re.M).group(1))
    state = (tmp_path / "var/lib/profd").stat()
    assert (state.st_uid, state.st_mode & 0o777) == (uid, 0o700)
    assert (tmp_path / "run/profd").is_dir()


def test_activation_readiness_and_watchdog(site):
    site.socket = site.path / "activated.sock"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(site.path / "notify"))
        manager.settimeout(TIMEOUT)
        (site.path / "notify").chmod(0o666)
        daemon = site.start(["systemd-socket-activate", f"--listen={site.socket}",
                             f"--setenv=NOTIFY_SOCKET={site.path}/notify",
                             "--setenv=WATCHDOG_USEC=1000000", site.tree / "bin/profd", "--sim=1"])
        site.daemons.append(daemon)
        wait_until(site.socket.exists)
        job = site.run("open=0 launch=5 sync")
        assert len(job.operators) == 5
        assert [manager.recv(100) for _ in range(2)] == [b"READY=1", b"WATCHDOG=1"]
