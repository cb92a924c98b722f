"""A profd of the test's own, jobs in the background, and other users."""
import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from product import BUILD, TIMEOUT, capture_in, check_clean, only, summary, verdict

ALICE, BOB, CAROL = 61001, 61002, 61003
SHORT = "open=0 launch=5 sync close finalize"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="other users need root")
needs_mounts = pytest.mark.skipif(
    os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "--pid", "--fork", "--mount-proc",
                                         "true"], capture_output=True).returncode != 0,
    reason="mounts and namespaces need root with CAP_SYS_ADMIN")
both_modes = pytest.mark.parametrize("mode", ["daemon", "process"])


def wait_until(condition, what="the condition", timeout=TIMEOUT / 4):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return value


def as_user(uid, groups=()):
    return {} if uid is None else {"user": uid, "group": uid, "extra_groups": list(groups)}


def proc_status(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {key: value.strip() for key, value in (line.split(":", 1) for line in lines)}


def children(pid):
    return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
            for child in path.read_text().split()]


def descriptors(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


class Process:
    """Runs in a process group of its own, with its console in a file."""

    def __init__(self, command, log, env=None, **popen):
        self.log = log
        with open(log, "wb") as console:
            self.popen = subprocess.Popen(
                list(map(str, command)), env={**os.environ, **(env or {})}, stdin=subprocess.PIPE,
                stdout=console, stderr=console, start_new_session=True, cwd=log.parent, **popen)
        self.pid = self.popen.pid

    @property
    def console(self):
        return self.log.read_text(errors="replace")

    def wait_for(self, text, times=1):
        def seen():
            ended = self.popen.poll() is not None
            return self.console.count(text) >= times or (ended and "ended")
        try:
            wait_until(seen)
        except AssertionError:
            pass
        assert self.console.count(text) >= times, (text, self.console)
        return self

    def type(self, line=""):
        self.popen.stdin.write(line.encode() + b"\n")
        self.popen.stdin.flush()
        return self

    def signal(self, number):
        self.popen.send_signal(number)

    def end(self, status=0):
        """Closes its input, waits, checks the exit status and returns the console."""
        self.popen.stdin.close()
        self.popen.wait(TIMEOUT)
        check_clean(self.console)
        assert status is None or self.popen.returncode == status, \
            (self.popen.returncode, self.console)
        return self.console

    def kill_group(self):
        try:
            os.killpg(self.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        self.popen.stdin.close()
        self.popen.wait()


class Job(Process):
    output = None

    @property
    def capture(self):
        return capture_in(self.output)

    @property
    def verdict(self):
        return verdict(self.capture)

    @property
    def problems(self):
        return "\n".join(self.verdict["problems"])

    @property
    def notes(self):
        return "\n".join(self.verdict["notes"])

    def source(self, name):
        return only(each for each in self.verdict["sources"] if each["name"] == name)

    @property
    def operators(self):
        return summary(self.capture, "op_summary")

    @property
    def application_pid(self):
        return next(pid for pid in children(self.pid) if proc_status(pid)["Name"] != "profd")


class Site:
    """A directory that every user can write, and the processes that a test starts in it."""

    def __init__(self, tree, path):
        self.tree = tree
        self.path = path
        self.numbers = itertools.count()
        self.processes = []
        self.daemons = []
        self.socket = None

    def start(self, command, kind=Process, **popen):
        process = kind(command, self.path / f"{next(self.numbers)}.log", **popen)
        self.processes.append(process)
        return process

    def workload(self, steps):
        return [self.tree / "tests/workload", *steps.split()]

    def job(self, application, *options, output=None, uid=None, groups=(), wrap=(), **popen):
        """Starts msprof on a command, or on the workload's steps; on the test's daemon, if any."""
        output = output or self.path / f"out{next(self.numbers)}"
        if isinstance(application, str):
            application = self.workload(application)
        place = [f"--socket={self.socket}"] if self.socket else []
        job = self.start([*wrap, self.tree / "bin/msprof", "--sim", *place, f"--output={output}",
                          *options, *application], Job, **as_user(uid, groups), **popen)
        job.output = Path(output)
        return job

    def run(self, application, *options, **popen):
        """A job that has ended well, with a complete capture."""
        job = self.job(application, "--strict", *options, **popen)
        job.end()
        return job

    @contextlib.contextmanager
    def small_disk(self, size):
        """Yields a directory with so much room, such as "1m". It needs mounts."""
        path = self.path / "small"
        path.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "none", path], check=True)
        try:
            yield path
        finally:
            subprocess.run(["umount", "--lazy", path], check=True)

    def ask(self, *words, status=0, uid=None, groups=(), **popen):
        """Runs an msprof command such as status, and returns its console."""
        return self.start([self.tree / "bin/msprof", *words, f"--socket={self.socket}"],
                          **as_user(uid, groups), **popen).end(status)

    def status(self, **who):
        return json.loads(self.ask("status", "--json", **who))

    def history(self, *words, **who):
        return json.loads(self.ask("jobs", "--json", *words, **who))["jobs"]

    def device_state(self, device=0):
        return self.status()["devices"][device]["state"]

    def configure(self, **settings):
        (self.path / "profd.json").write_text(json.dumps(settings))

    def serve(self, mode="auto", devices=2, wrap=(), popen=None, **settings):
        """Starts a profd with software devices."""
        self.configure(task_channels=mode, **settings)
        self.socket = self.path / "run/profd.sock"
        daemon = self.start([*wrap, self.tree / "bin/profd", f"--sim={devices}",
                             f"--socket={self.socket}", f"--config={self.path}/profd.json"],
                            **(popen or {}))
        self.daemons.append(daemon)
        return daemon.wait_for("Listening")

    def simctl(self, device, *settings):
        return [self.tree / "lib/msprof/sim/bin/simctl", f"{self.socket}.sim", device, *settings]

    def inject(self, device, *settings):
        return self.start(self.simctl(device, *settings)).end()

    def running_channels(self, device=0):
        channels = json.loads(self.inject(device, "status"))["channels"]
        return [name for name, channel in channels.items() if channel["running"]]

    def close(self):
        """A daemon that the test left running must still be alive, and must end cleanly."""
        try:
            for process in self.processes:
                if process not in self.daemons:
                    process.kill_group()
            for daemon in self.daemons:
                if daemon.popen.returncode is None:
                    daemon.signal(signal.SIGTERM)
                    daemon.end()
        finally:
            for daemon in self.daemons:
                daemon.kill_group()


@contextlib.contextmanager
def public_directory():
    with tempfile.TemporaryDirectory(prefix="msprof-test-") as path:
        os.chmod(path, 0o1777)
        yield Path(path)


@contextlib.contextmanager
def moved_tree():
    """The built tree, where other users can run it, under a name with a space."""
    with public_directory() as root:
        moved = root / "moved tree"
        for part in ("bin", "lib", "examples", "include", "tools"):
            shutil.copytree(BUILD / part, moved / part, symlinks=True)
        shutil.copytree(BUILD / "tests", moved / "tests", ignore=shutil.ignore_patterns("unit"))
        shutil.copy(BUILD / "set_env.sh", moved)
        for path in (moved, *moved.rglob("*")):
            path.chmod(path.stat().st_mode | 0o555)
        yield moved


@contextlib.contextmanager
def temporary_site(tree):
    with public_directory() as path, contextlib.closing(Site(tree, path)) as site:
        yield site
