"""--delay, --duration, --dynamic and --pid; sampling without an application; --storage-limit."""
import os
import signal
import subprocess

import pytest

from product import behind_preload, msprof, only, summary, verdict
from service import ALICE, BOB, both_modes, needs_mounts, needs_root, wait_until


def steps_through(site, *stages):
    """A command that runs each stage of the workload when the test lets it, and the way to."""
    fifo = site.path / "steps"
    os.mkfifo(fifo)
    fifo.chmod(0o666)
    lever = os.open(fifo, os.O_RDWR)
    script = " wait-stdin ".join(f"{steps} say=stage{n}" for n, steps in enumerate(stages))
    return (["sh", "-c", f'exec "$@" < {fifo}', "sh", *site.workload(script)],
            lambda: os.write(lever, b"\n"))


def counts(job):
    return [len(summary(capture, "op_summary")) for capture in sorted(job.output.glob("PROF_*"))]


@both_modes
def test_delay_and_duration_on_a_rank_that_falls_idle(site, mode):
    site.serve(mode)
    job = site.job("open=0 launch=3 sync say=early wait-stdin launch=7 sync say=idle wait-stdin "
                   "launch=5 sync close", "--delay=2", "--duration=2", "--strict").wait_for("early")
    wait_until(lambda: list(job.output.glob("PROF_*/host/data/*task_track*")), "the window to open")
    job.type().wait_for("runs on")

    assert site.device_state() == "free" and site.history()[0]["state"] == "finished"
    job.end()
    assert [row["Op Name"] for row in job.operators] == ["AddCustom"] * 7


@both_modes
def test_a_window_in_the_middle_of_busy_work_is_complete(site, mode):
    site.serve(mode)
    job = site.job("open=0 launch=100000000", "--delay=1", "--duration=1", "--formats=csv",
                   "--on-full=wait").wait_for("runs on")
    assert job.verdict["complete"], job.problems
    assert {row["Op Name"] for row in job.operators} == {"AddCustom"}


def test_duration_alone_misses_nothing_at_the_start(site):
    job = site.job("open=0 launch=4 sync wait-stdin", "--duration=1", "--strict")
    job.wait_for("runs on").end()
    assert len(job.operators) == 4


def test_an_application_that_ends_before_the_delay(site):
    job = site.job("open=0 launch=4 sync", "--delay=100")
    assert "before --delay" in job.end()
    assert not list(job.output.iterdir())


@both_modes
def test_dynamic_windows_hold_no_lease_between_them(site, mode):
    site.serve(mode)
    command, advance = steps_through(site, "open=0 launch=1 sync", "launch=2 sync", "launch=4 sync",
                                     "launch=8 sync", "close")
    job = site.job(command, "--dynamic=on", "--strict").wait_for("stage0")
    job.type("stop").wait_for("stop failed").type("bogus").wait_for("no command bogus")

    job.type(" start\r").wait_for("dynamic profiling start success......")
    assert site.device_state() == "held"
    advance()
    job.wait_for("stage1").type("stop").wait_for("stop success")
    assert site.device_state() == "free" and not site.running_channels()

    rival = site.job("say=ready wait-stdin", "--devices=0").wait_for("ready")
    job.type("start").wait_for("start failed").type("stop").wait_for("stop success", 2)
    advance()
    job.wait_for("stage2")
    rival.end(255)
    job.type("start").wait_for("start success", 2)
    advance()
    job.wait_for("stage3").type("quit").wait_for("runs on, unprofiled;")
    advance()
    job.end(75)
    assert counts(job) == [2, 8]
    assert all(verdict(capture)["complete"] for capture in job.output.glob("PROF_*"))


def attachable(site, steps, **who):
    return site.start(site.workload(steps), **who, env={
        "PROFILING_MODE": "dynamic", "MSPROF_SIM_MACHINE": f"{site.socket}.sim",
        "LD_LIBRARY_PATH": f"{site.tree}/lib", "LD_PRELOAD": "libmsprof_probe.so",
        **behind_preload()}).wait_for("ready")


@both_modes
def test_attach_twice_to_running_processes(site, mode):
    site.serve(mode)
    targets = [attachable(site, f"open={device} launch=1 sync say=ready wait-stdin launch=3 sync "
                                "say=first wait-stdin launch=5 sync say=second wait-stdin")
               for device in (0, 1)]
    dead = subprocess.Popen(["true"])
    dead.wait()

    for word, count in (("first", 3), ("second", 5)):
        job = site.job([], "--dynamic=on", f"--pid={targets[0].pid},{targets[1].pid},{dead.pid}",
                       "--strict").type("start").wait_for("start success")
        for target in targets:
            target.type().wait_for(word)
        assert f"no process {dead.pid}" in job.type("q").end()
        assert counts(job) == [count, count]
    for target in targets:
        target.end()


def test_the_end_of_an_attached_process_ends_msprof(site):
    site.serve()
    target = attachable(site, "open=0 say=ready wait-stdin launch=3 sync close")
    job = site.job([], "--dynamic=on", f"--pid={target.pid}")
    job.type("start").wait_for("start success")
    target.end()
    job.wait_for("Profiling finished").end()
    assert len(job.operators) == 3


@needs_root
def test_only_ones_own_processes_can_be_attached(site):
    site.serve()
    target = attachable(site, "open=0 say=ready wait-stdin", user=ALICE)
    for uid in (BOB, 0):
        assert "not yours" in site.job([], "--dynamic=on", f"--pid={target.pid}", uid=uid).end(77)


@pytest.mark.parametrize("words, cause", [
    (["--pid=1"], "--dynamic=on is necessary"),
    (["--dynamic=on"], "an application or --pid"),
    (["--dynamic=on", "--pid=1", "true"], "an application or --pid"),
    (["--dynamic=on", "--pid=x"], "invalid value: x"),
    (["--dynamic=on", f"--pid={os.getpid()}"], "PROFILING_MODE=dynamic"),
    (["--dynamic=on", "--delay=1", "true"], "forbidden"),
    (["--delay=0", "true"], "1-4294967295"),
    (["--storage-limit=199MB", "true"], "from 200MB"),
    (["--storage-limit=300", "true"], "from 200MB"),
    (["--sys-devices=0", "--sys-hardware-mem=on"], "--sys-period is necessary"),
    (["--sys-devices=0", "--sys-period=1"], "something to sample"),
    (["--sim", "--sys-devices=9", "--sys-period=1", "--ai-core=on"], "No device of --sys-devices"),
], ids=range(12))
def test_conflicts_are_refused(tmp_path, words, cause):
    console = msprof(*words, status=255, cwd=tmp_path)
    assert cause in only(line for line in console.splitlines() if line.startswith("[ERROR]"))


@both_modes
def test_sampling_without_an_application_sees_other_processes(site, mode):
    site.serve(mode)
    job = site.job([], "--sys-devices=0,1,9", "--sys-period=1000", "--sys-hardware-mem=on",
                   "--sys-interconnection-profiling=on", "--ai-core=on", "--strict")
    wait_until(lambda: list(job.output.glob("PROF_*/device_1/data/hbm*")), "the first samples")
    assert "held by job 1" in site.job(["true"], "--devices=1").end(75)
    site.start(site.workload("open=1 copy=50000000 launch=2000 sync sleep=200"),
               env={"MSPROF_SIM_MACHINE": f"{site.socket}.sim"}).end()
    job.signal(signal.SIGINT)
    assert "no device 9" in job.end()

    writes = {row["Device_id"]: float(row["Write(MB/s)"]) for row in summary(job.capture, "hbm")
              if row["Metric"] == "Average"}
    assert writes["0"] == 0 < writes["1"]


@needs_root
def test_sampling_a_whole_device_needs_the_right_and_ends_by_itself(site):
    site.serve(sample_device=[{"users": [ALICE], "devices": [1]}])
    options = ["--sys-period=1", "--sys-hardware-mem=on"]
    assert "sample_device" in site.job([], "--sys-devices=all", *options, uid=ALICE).end(77)
    assert "sample_device" in site.job("open=1", "--sys-hardware-mem=on", uid=BOB).end(77)

    job = site.job([], "--sys-devices=0", "--strict", *options, uid=ALICE,
                   env={"MSPROF_SIM_VISIBLE": "1"})
    job.end()
    assert {row["Device_id"] for row in summary(job.capture, "hbm")} == {"0"}


@needs_mounts
def test_a_storage_limit_deletes_the_oldest_data_before_the_disk_fills(site):
    with site.small_disk("44m") as small:
        job = site.job("open=0 launch=40000 sync close", "--storage-limit=200MB", "--on-full=wait",
                       "--formats=csv", "--strict", output=small)
        job.end(65)
        assert "--storage-limit" in job.problems
        assert not list(job.capture.glob("host/data/*tensor_info.slice_0"))
        assert 5000 < sum(row["Input Shapes"] != "N/A" for row in job.operators) < 40000
        last = job.operators[-1]
        assert (last["Op Name"], last["Task ID"]) == ("AddCustom", "39999")
