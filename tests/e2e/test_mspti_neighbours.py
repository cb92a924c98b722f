"""msPTI beside profd, msprof, the aclprof calls and other users of a device."""
import shutil
import signal

import pytest

from embedded import acl_json
from marking import messages
from mspti_runs import HERE, environment, python_command, run_python
from product import capture_in, summary
from service import ALICE, as_user, both_modes, needs_root, wait_until

HOLD = """
device, client = Device(), Client(KERNEL)
print("holding")
input()
"""
REFUSED = """
device, client = Device(), Client()
assert client.subscribed == c.msptiActivityEnable(KERNEL) == BUSY
device.add()
assert client.flush() == []
"""


@both_modes
def test_the_lease_shows_in_status_and_keeps_others_out(site, mode):
    site.serve(mode)
    holder = run_python(site, HOLD + """
device.add(3)
assert len(client.end()) == 3
print("released")
input()
""").wait_for("holding")
    status = site.status()
    job, = status["jobs"]
    assert [device["state"] for device in status["devices"]] == ["held", "free"]
    assert job["pid"] == holder.pid and job["command"].startswith("msPTI: ")
    assert "msPTI: " in site.ask("status")
    assert f"(pid {holder.pid})" in site.job("open=0", "--devices=0").end(75)
    assert run_python(site, REFUSED).end().count(f"(pid {holder.pid})") == 1

    holder.type().wait_for("released")
    site.job("open=0 launch=1 sync", "--devices=0", "--formats=csv").end()
    assert [each["state"] for each in site.history() if each["id"] == job["id"]] == ["finished"]
    holder.type().end()


def test_a_device_that_msprof_holds_is_refused_by_name(site):
    site.serve()
    job = site.job("open=0 say=ready wait-stdin", "--formats=csv").wait_for("ready")
    assert f"(pid {job.pid})" in run_python(site, REFUSED).end()
    console = run_python(site, """
client = Client(KERNEL, API)
Device(1).add(2)
Device(0).add(3)
assert c.msptiActivityEnable(MARKER) == c.msptiActivityFlushAll(0) == BUSY
assert sorted(record.kind for record in client.records) == [KERNEL] * 2 + [API] * 5
assert dropped() == 3
""").end()
    assert "Device 0 is held by job 1" in console


@needs_root
@pytest.mark.parametrize("rule, socket_mode, reason", [
    ({"users": [ALICE], "devices": [1]}, 0o666, "You may not profile device 0"),
    ({"users": ["root"]}, 0o666, "You may not profile"),
    ({"users": ["*"]}, 0o600, "You may not connect")])
def test_a_user_whom_profd_denies_gets_no_device_records(site, rule, socket_mode, reason):
    site.serve(profile=[rule])
    site.socket.chmod(socket_mode)
    shutil.copy(HERE / "mspti_client.py", site.path)
    denied = site.start(python_command("""
client = Client(KERNEL, API)
device = Device()
device.add(2)
assert c.msptiActivityFlushAll(0) == c.msptiActivityEnable(MARKER) == INNER
assert [record.kind for record in client.records] == [API] * 2 and dropped() == 2
ok(c.msptiUnsubscribe(client.handle))
assert Client().subscribed == INNER
device.add()
print("denied")
input()
"""), env=environment(site, "libmspti.so"), **as_user(ALICE)).wait_for("denied")
    assert denied.console.count(reason) == 2
    assert not site.running_channels() and not site.status()["jobs"]
    denied.type().end()


def test_a_channel_that_is_held_outside_profd(site):
    site.serve()
    site.start(site.simctl(0, "hold=50"))
    wait_until(site.running_channels)
    alone = environment(site, "libmspti.so", PROFD_SOCKET=str(site.path / "nothing"),
                        MSPROF_SIM_MACHINE=f"{site.socket}.sim")
    console = site.start(python_command(REFUSED), env=alone).end()
    assert "takes no lease" in console and "holds the channel" in console


@pytest.mark.parametrize("ending", ["cancel", "kill profd"])
def test_a_lease_that_ends_early_is_told_and_the_application_runs_on(site, ending):
    daemon = site.serve()
    holder = run_python(site, HOLD + """
device.add(4)
assert c.msptiActivityFlushAll(0) == OFFLINE and dropped() == 4
ok(c.msptiUnsubscribe(client.handle))
again = Client()
device.add()
assert len(again.end()) == 1
""").wait_for("holding")
    if ending == "cancel":
        site.ask("cancel", "1")
        wait_until(lambda: site.device_state() == "free")
    else:
        daemon.signal(signal.SIGKILL)
        daemon.end(None)
    holder.wait_for("profd ended the lease")
    wait_until(lambda: not site.running_channels())
    holder.type().end()


def test_a_killed_process_frees_its_device_though_its_child_lives(site):
    site.serve()
    holder = run_python(site, HOLD.replace('print("holding")', """
import os
if os.fork() == 0:
    print("holding")""")).wait_for("holding")
    holder.signal(signal.SIGKILL)
    wait_until(lambda: site.device_state() == "free")


def test_what_the_device_keeps_to_itself_is_counted(site):
    site.serve()
    site.inject(0, "mute=50")
    console = run_python(site, """
device, client = Device(), Client(KERNEL)
device.add(5)
assert client.end() == [] and dropped() == 5
""").end()
    assert "the device did not report them" in console


def test_another_process_on_the_device_adds_no_records(site):
    site.serve()
    holder = run_python(site, HOLD + """
device.add(2)
assert len(client.end()) == 2 and dropped() == 0
""").wait_for("holding")
    run_python(site, "Device().add(100)").end()
    holder.type().end()


@pytest.mark.parametrize("preloaded", [(), ("libmspti.so",)])
def test_under_msprof_the_capture_is_whole_and_mspti_is_refused(site, preloaded):
    job = site.job(python_command(REFUSED + "mark('kept')"), "--msproftx=on", "--strict",
                   "--formats=csv", env=environment(site, *preloaded))
    assert "profiled by msprof's command line" in job.end()
    assert len(job.operators) == 1
    assert messages(job.capture) == ["kept"]


@pytest.mark.parametrize("order", [1, -1])
def test_mspti_and_the_aclprof_calls_take_turns(site, order):
    output = site.path / "out"
    console = run_python(site, f"""
path = b"{output}"
device, client = Device(), Client(KERNEL, MARKER)
assert c.aclprofInit(path, c_size_t(len(path))) != 0
device.add(1)
mark()
assert len(client.end()) == 2
ok(c.aclprofInit(path, c_size_t(len(path))), c.aclprofStart(None))
assert Client().subscribed == BUSY
device.add(2)
ok(c.aclprofStop(None), c.aclprofFinalize())
again = Client()
device.add(4)
assert [kernel.name[:8] for kernel in again.end()] == ["aclnnAdd"] * 4
""", ("libmspti.so", "libmsprof_probe.so")[::order]).end()
    assert "follows msPTI" in console and "profiled by the aclprof calls" in console
    assert len(summary(capture_in(output), "op_summary")) == 2


def test_acl_json_comes_first(site):
    acl_json(site, output=str(site.path))
    console = run_python(site, f"ok(c.aclInit(b'{site.path}/acl.json'))" + REFUSED,
                         ("libmspti.so", "libmsprof_probe.so")).end()
    assert "profiled by acl.json" in console
    assert len(summary(capture_in(site.path), "op_summary")) == 1


def test_under_msprof_op_the_kernel_is_measured_and_mspti_is_refused(site):
    console = site.start([site.tree / "bin/msprof", "op", "--sim", f"--output={site.path}",
                          *python_command(REFUSED)], env=environment(site, "libmspti.so")).end()
    assert "profiled by msprof op" in console and list(site.path.glob("OPPROF_*/OpBasicInfo*.csv"))


def test_subscriptions_come_and_go_while_threads_open_devices_and_launch(site):
    site.serve()
    run_python(site, """
import threading
done = threading.Event()

def work(number):
    while not done.is_set():
        device = Device(number)
        mark("busy", device.stream)
        device.add(20)
        ok(c.aclrtResetDevice(number))

client = Client(KERNEL, API, MARKER, MEMORY, size=512)
threads = [threading.Thread(target=work, args=[number], daemon=True) for number in (0, 1)]
for thread in threads:
    thread.start()
for _ in range(20):
    ok(c.msptiUnsubscribe(client.handle), c.msptiSubscribe(byref(client.handle), None, None))
    client.flush()
done.set()
for thread in threads:
    thread.join()
Device().add()
ids = [kernel.correlation for kernel in client.end(KERNEL)]
assert len(ids) == len(set(ids)) > 0
""").end()
    wait_until(lambda: not site.status()["jobs"])
