"""--host-sys and --host-sys-usage on programs whose use of the host is known."""
import collections
import os
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

import pytest

import wire
from product import only, summary
from service import ALICE, BOB, as_user, descriptors, needs_root, proc_status, wait_until

MIB = 1 << 20
CAP_SYS_ADMIN = 1 << 21
SOMEONE = ALICE if os.geteuid() == 0 else None
needs_tracing = pytest.mark.skipif(
    not int(proc_status("self")["CapEff"], 16) & CAP_SYS_ADMIN
    or "tracefs" not in Path("/proc/filesystems").read_text(),
    reason="tracepoints need tracefs and root's capabilities")

# It reports what the kernel charged it, since a loaded machine or a tmpfs changes that.
BUSY = """
import os, socket, time
def charged():
    return time.process_time(), int(open('/proc/self/io').read().split()[11])
open('/proc/self/comm', 'w').write('a) b\\ntime 1')
memory = b'x' * (64 << 20)
with open('written', 'wb') as file:
    file.write(memory[:4 << 20])
with socket.create_server(('127.0.0.1', 0)) as server:
    sender = socket.create_connection(server.getsockname())
    receiver = server.accept()[0]
    for _ in range(256):
        sender.sendall(memory[:16384])
        receiver.recv(16384, socket.MSG_WAITALL)
while time.process_time() < 0.4:
    pass
print('charged', os.getpid(), *charged(), flush=True)
input()
os._exit(0)
"""
CALLING = """
import os, sys, threading, time
def call(count):
    for _ in range(count):
        os.getppid()
thread = threading.Thread(target=call, args=[300])
thread.start()
thread.join()
os.wait() if os.fork() else (call(50), os._exit(0))
print('ready', os.getpid(), thread.native_id, flush=True)
input()
call(int(sys.argv[1]))
time.sleep(0.05)
print('called', flush=True)
"""


def python(script, *arguments):
    return [sys.executable, "-c", script, *arguments]


def words_after(job, word):
    return only(line for line in job.console.splitlines() if line.startswith(word)).split()[1:]


def query(job, sql):
    with sqlite3.connect(only(job.capture.glob("msprof_*.db"))) as db:
        return db.execute(sql).fetchall()


def integral(job, table, column):
    rows = query(job, f"SELECT timestampNs, sum({column}) FROM {table} GROUP BY 1 ORDER BY 1")
    return sum(rate * (end - start) / 1e9 for (start, rate), (end, _) in zip(rows, rows[1:]))


def await_samples(job, stream, count):
    """Returns once the stream has that many more lines."""
    def lines():
        return sum(path.read_text().count("\n")
                   for path in job.capture.glob(f"host/data/{stream}.slice_*[0-9]"))
    wanted = lines() + count
    wait_until(lambda: lines() >= wanted, "further samples")


def test_a_process_is_charged_what_it_used(site):
    job = site.job(python(BUSY), "--strict", "--host-sys=cpu,mem,disk,network",
                   "--host-sys-usage=cpu,mem", uid=SOMEONE).wait_for("charged")
    await_samples(job, "host_disk.data", 6)
    job.type().end()
    pid, seconds, written = words_after(job, "charged")

    assert integral(job, "CPU_USAGE", "usage") / 100 == pytest.approx(float(seconds), rel=0.25)
    assert integral(job, "HOST_DISK_USAGE", "writeRate") == pytest.approx(int(written), rel=0.01)
    assert integral(job, "HOST_NETWORK_USAGE", "loopbackSpeed") >= 4 * MIB
    peak = float(only(summary(job.capture, "host_mem_usage"))["Peak Used Memory(KB)"]) * 1024
    assert 64 * MIB < peak < 100 * MIB

    cpu, memory = (only(row for row in summary(job.capture, name) if row["PID"] == pid)
                   for name in ("process_cpu_usage", "process_mem"))
    assert cpu["Name"] == memory["Name"] == "a)_b_time_1"
    assert float(cpu["CPU(%)"]) > 0 and 0 < int(memory["Resident(pages)"]) * 4096 <= peak
    assert float(only(summary(job.capture, "cpu_usage"))["Idle(%)"]) < 100
    assert only(summary(job.capture, "sys_mem"))["Memory Total(kB)"] == \
        Path("/proc/meminfo").read_text().split()[1]


def test_samples_and_operators_share_a_directory(site):
    job = site.run("open=0 launch=3 sync sleep=100 finalize", "--host-sys=mem")
    assert len(job.operators) == 3 and summary(job.capture, "host_mem_usage")


def test_samples_that_cannot_be_written_are_a_failure(site):
    job = site.job(["sh", "-c", "echo ready; read -r _"], "--host-sys=mem").wait_for("ready")
    (job.capture / "host/data/host_mem.data.slice_0.done").mkdir()
    assert job.type().end(255).count("[ERROR] Cannot write to") == 1
    assert "Cannot write to" in job.problems and not job.verdict["complete"]


def test_a_running_process_is_sampled_without_an_application(site):
    other = site.start(["cat"])
    refusal = site.job([], "--host-sys=mem", "--sys-period=1").end(255)
    assert "--host-sys-pid is necessary" in refusal
    job = site.job([], "--strict", "--host-sys=mem", f"--host-sys-pid={other.pid}",
                   "--host-sys-usage=mem", "--host-sys-usage-freq=2", "--sys-period=1")
    job.end()
    assert job.verdict["process"] == {"pid": other.pid, "name": "cat"}
    assert query(job, "SELECT resident FROM HOST_MEM_USAGE")[-1][0] == pytest.approx(
        int(proc_status(other.pid)["VmRSS"].split()[0]) * 1024, rel=0.3)
    assert 2 <= len(query(job, "SELECT * FROM HOST_SYS_MEM_USAGE")) < \
        job.source("host_mem")["received"]


def test_each_window_has_its_own_samples(site):
    job = site.job(["sleep", "600"], "--host-sys=mem", "--dynamic=on")
    for window in (1, 2):
        job.type("start").wait_for("start success", window)
        job.type("stop").wait_for("stop success", window)
    os.kill(job.application_pid, signal.SIGKILL)
    job.end(137)
    first, second = (
        [int(line.split()[0]) for line in path.read_text().splitlines()]
        for path in sorted(job.output.glob("PROF_*/host/data/host_mem.data.slice_0")))
    assert max(first) < min(second)


@needs_tracing
def test_system_calls_of_an_ordinary_user(site):
    daemon = site.serve()
    idle = descriptors(daemon)
    job = site.job(python(CALLING, 1000), "--strict", "--host-sys=osrt", uid=ALICE)
    job.wait_for("ready").type().end()
    pid, thread = words_after(job, "ready")

    rows = collections.defaultdict(dict)
    for row in summary(job.capture, "os_runtime_statistic"):
        rows[row["Name"]][row["Thread ID"]] = row
    assert {each: row["Count"] for each, row in rows["getppid"].items()} == {
        pid: "1000", thread: "300"}  # and none of the child's
    assert rows["execve"][pid]["Count"] == "1"
    (longest, early), = query(
        job, "SELECT max(OSRT_API.endNs - startNs), min(startNs) < startTimeNs "
             "FROM OSRT_API JOIN STRING_IDS ON id = name, SESSION_TIME_INFO "
             "WHERE value LIKE '%sleep' OR value LIKE '%select%'")
    assert longest >= 50_000_000 and not early
    wait_until(lambda: descriptors(daemon) == idle, "profd to close the events")


@needs_tracing
def test_calls_that_a_stopped_msprof_misses_are_counted(site):
    calls = 500_000
    site.serve()
    job = site.job(python(CALLING, calls), "--host-sys=osrt", "--formats=csv").wait_for("ready")
    job.signal(signal.SIGSTOP)
    job.type().wait_for("called").signal(signal.SIGCONT)
    job.end()
    tally = job.source("host_syscall")
    assert tally["lost"] > 0 and not job.verdict["complete"]
    assert calls < tally["received"] + tally["lost"] < calls + 5000


@needs_root
def test_a_source_that_is_unavailable_is_named_and_the_others_run(site):
    job = site.job(["sleep", "0.1"], "--strict", "--host-sys=mem,osrt", uid=ALICE)
    if job.end(None) and job.verdict["complete"]:
        pytest.skip("this machine lets every user trace")
    assert job.popen.returncode == 65 and "--host-sys=osrt is unavailable" in job.problems
    assert summary(job.capture, "host_mem_usage")
    assert not list(job.capture.glob("*/os_runtime_statistic*"))


@needs_root
def test_only_ones_own_processes_are_sampled(site):
    site.serve(sample_host=[{"users": [BOB]}])
    theirs = site.start(["cat"], **as_user(BOB))
    for status, reason, *options in (
            (77, "another user's", "--host-sys=cpu", f"--host-sys-pid={theirs.pid}"),
            (255, "no process", "--host-sys=cpu", f"--host-sys-pid={2**31 - 1}"),
            (77, "may not sample the whole host", "--host-sys-usage=mem")):
        job = site.job(["echo", "it", "ran"], *options, uid=ALICE)
        assert reason in job.end(status) and "it ran" not in job.console

    job = site.job(["sleep", "0.1"], "--host-sys=mem", f"--host-sys-pid={theirs.pid}", uid=BOB)
    job.end()
    assert job.verdict["process"] == {"pid": theirs.pid, "name": "cat"}


@needs_root
def test_profd_checks_the_descriptor_itself(site):
    site.serve()
    theirs = site.start(["cat"], **as_user(BOB))
    for fd, reason in ((os.pidfd_open(theirs.pid), b"another user's"),
                       (os.open(f"/proc/{theirs.pid}", os.O_RDONLY), b"names no process")):
        peer = wire.peer_of_user(site.socket, ALICE)
        assert reason in peer.call(wire.START_TRACE, {}, wire.TRACE_ENDED, [fd])[2]
        peer.close()
        os.close(fd)


@needs_tracing
def test_sampling_stops_when_the_process_changes_its_owner(site):
    if os.statvfs(site.path).f_flag & os.ST_NOSUID:
        pytest.skip("the temporary directory is mounted nosuid")
    program = Path(shutil.copy(shutil.which("sleep"), site.path))
    os.chown(program, BOB, BOB)
    program.chmod(0o4755)
    site.serve()
    job = site.job([program, "1"], "--host-sys=mem,osrt", uid=ALICE)
    job.end()
    assert job.problems.count("changed its owner") == 2
    assert job.source("host_mem")["received"] < 25 and job.source("host_syscall")["received"] < 5
