"""Things die, stop and fill up; nothing is lost silently and the application runs on."""
import os
import shutil
import signal
import time

import pytest

from product import msprof
from service import SHORT, both_modes, needs_mounts, wait_until

PAUSING = "open=0 launch=50 sync say=ready wait-stdin launch=50 sync close finalize say=unharmed"


def bytes_on_disk(job, pattern):
    return sum(path.stat().st_size for path in job.output.glob(f"PROF_*/*/data/{pattern}.slice_?"))


def wait_for_first_fifty(job):
    wait_until(lambda: bytes_on_disk(job, "*tensor_info") == 50 * 256
               and bytes_on_disk(job, "stars_soc*") >= 100 * 64, "the first records")


def check_others_go_on(site):
    other = site.run("open=1 launch=20 sync close finalize")
    assert len(other.operators) == 20


@both_modes
def test_application_killed(site, mode):
    site.serve(mode)
    job = site.job("open=0 threads=3 launch=400 sync kill")
    job.end(128 + signal.SIGKILL)

    assert job.verdict["application"] == {"status": 137, "signal": 9}
    assert job.source("additional")["received"] == 1200
    assert bytes_on_disk(job, "*tensor_info") == 1200 * 256
    if mode == "daemon":
        assert len(job.operators) == 1200
    else:
        assert "without stopping its channels" in job.problems
    site.run(SHORT, "--devices=0")


@both_modes
@pytest.mark.parametrize("ending", ["", "exit-now"])
def test_application_ends_without_finalizing(site, mode, ending):
    site.serve(mode)
    job = site.job(f"open=0 launch=300 sync {ending}")
    job.end()

    assert bytes_on_disk(job, "*tensor_info") == 300 * 256
    assert job.verdict["application"] == {"status": 0}
    assert job.verdict["complete"] == (mode == "daemon" or not ending)
    assert not job.verdict["complete"] or len(job.operators) == 300


@both_modes
def test_a_forked_child_does_not_keep_the_job_alive(site, mode):
    site.serve(mode)
    job = site.job("open=0 launch=5 sync fork-idle close finalize", "--strict")
    job.wait_for("Profiling finished")
    assert site.device_state() == "free"


@both_modes
def test_msprof_terminated_then_killed(site, mode):
    site.serve(mode)
    job = site.job(["sh", "-c", "trap '' TERM; exec \"$@\"", "sh", *site.workload(PAUSING)])
    job.wait_for("ready").signal(signal.SIGTERM)
    wait_for_first_fifty(job)
    job.signal(signal.SIGKILL)
    job.popen.wait()

    msprof("--export=on", f"--output={job.output}")
    assert len(job.operators) == 50 and not job.verdict["complete"]


@both_modes
def test_msprof_killed(site, mode):
    site.serve(mode)
    job = site.job(PAUSING, "--on-full=wait").wait_for("ready")
    wait_for_first_fifty(job)
    job.signal(signal.SIGKILL)

    wait_until(lambda: not site.running_channels(), "the channels to stop")
    site.run(SHORT, "--devices=0")
    job.type()
    wait_until(lambda: "unharmed" in job.console)
    msprof("--export=on", f"--output={job.output}", "--strict", status=65)
    assert len(job.operators) == 50
    assert site.history()[-1]["state"] == "abandoned"


@both_modes
def test_msprof_stopped(site, mode):
    site.serve(mode, limits={"queue_mib_per_job": 1, "ring_mib_per_job": 2})
    job = site.job("open=0 say=ready wait-stdin launch=20000 sync say=done wait-stdin close",
                   "--strict", "--formats=csv").wait_for("ready")
    job.signal(signal.SIGSTOP)
    job.type().wait_for("done")

    counters = site.status()["counters"]
    assert counters["dropped_records"] > 0
    assert counters["queue_bytes"] <= 2 << 20 and counters["ring_bytes"] <= 2 << 20
    check_others_go_on(site)
    job.signal(signal.SIGCONT)
    job.end(65)
    tensors = job.source("additional")
    assert tensors["lost"] > 0 and tensors["received"] + tensors["lost"] == 20000
    log = job.source("stars_soc")
    assert log["received"] + log["lost"] >= 20000 * 2 * 64


@both_modes
def test_on_full_wait_holds_the_application_while_msprof_is_stopped(site, mode):
    site.serve(mode, limits={"queue_mib_per_job": 4, "ring_mib_per_job": 2})
    job = site.job("open=0 say=ready wait-stdin launch=20000 sync say=done close finalize",
                   "--strict", "--on-full=wait", "--formats=csv").wait_for("ready")
    job.signal(signal.SIGSTOP)
    job.type()
    wait_until(lambda: site.status()["counters"]["queue_bytes"] > 1 << 20)
    time.sleep(0.5)
    assert "done" not in job.console
    job.signal(signal.SIGCONT)
    job.end()
    assert len(job.operators) == 20000


@both_modes
def test_profd_killed(site, mode):
    daemon = site.serve(mode)
    job = site.job(PAUSING.replace("wait-stdin launch=50", "wait-stdin launch=15000"),
                   "--on-full=wait").wait_for("ready")
    wait_for_first_fifty(job)
    wait_until(site.history)
    daemon.kill_group()

    job.wait_for("runs on")
    assert "profd went away" in job.problems and len(job.operators) == 50
    wait_until(lambda: not site.running_channels(), "the channels to stop")
    assert "unharmed" in job.end(255)
    site.serve(mode)
    assert [entry["state"] for entry in site.history()] == ["interrupted"]


@both_modes
def test_profd_terminated(site, mode):
    daemon = site.serve(mode)
    job = site.job(PAUSING).wait_for("ready")
    daemon.signal(signal.SIGTERM)
    daemon.end()
    assert "unharmed" in job.end()
    assert "profd was stopped" in job.problems and len(job.operators) == 50


@both_modes
def test_the_drivers_ring_overflows(site, mode):
    site.serve(mode)
    site.inject(0, "ring-bytes=65536", "stall-reads")
    job = site.job("open=0 launch=2000 sync say=ready wait-stdin close finalize", "--strict")
    job.wait_for("ready")
    site.inject(0, "clear")
    job.end(65)
    assert "overflow" in job.problems
    assert str(2000 - len(job.operators)) in job.problems


@both_modes
def test_a_channel_gives_nothing(site, mode):
    site.serve(mode)
    site.inject(0, "mute=50")
    job = site.job("open=0 launch=17 sync close finalize", "--strict")
    job.end(65)
    assert "17" in job.problems and job.source("stars_soc")["received"] == 0


@both_modes
def test_a_driver_that_shows_a_channel_only_its_starters_tasks(site, mode):
    site.serve(mode)
    site.inject(0, "own-tasks-only")
    job = site.job(SHORT, "--strict")
    job.end(65 if mode == "daemon" else 0)
    assert ("task_channels" in job.problems) == (mode == "daemon")


@needs_mounts
@both_modes
def test_disk_full(site, mode):
    site.serve(mode)
    with site.small_disk("1m") as small:
        job = site.job("open=0 launch=8000 sync say=ready wait-stdin close finalize say=unharmed",
                       "--on-full=wait", output=small).wait_for("ready").wait_for("No space left")
        wait_until(lambda: site.device_state() == "free")
        check_others_go_on(site)
        assert "unharmed" in job.end(255)
        job.output = shutil.copytree(small, site.path / "rescued")
    msprof("--export=on", f"--output={job.output}", "--strict", status=65)


@both_modes
@pytest.mark.parametrize("call", ["prof_drv_start", "prof_stop"])
def test_a_driver_call_hangs(site, mode, call):
    site.serve(mode, limits={"driver_timeout_seconds": 1})
    site.inject(0, f"hang={call}")
    job = site.job(SHORT + " say=unharmed wait-stdin").wait_for("has not returned in 1 s")

    check_others_go_on(site)
    assert site.device_state() != "free"
    assert "unharmed" in job.end(255)
    assert site.device_state() == ("draining" if mode == "daemon" else "free")
    site.inject(0, "clear")
    site.run(SHORT, "--devices=0", "--wait")


@both_modes
@pytest.mark.parametrize("call", ["prof_drv_get_channels", "prof_drv_start", "prof_channel_read",
                                  "prof_stop"])
def test_a_driver_call_fails(site, mode, call):
    site.serve(mode)
    site.inject(0, f"fail={call}:-1")
    console = site.job("open=0 launch=5 sync sleep=200 close finalize say=unharmed").end(255)
    assert "driver code -1" in console and "unharmed" in console
    check_others_go_on(site)
    assert site.history()[-1]["state"] == "failed"


@both_modes
def test_a_slow_stop_keeps_the_device_draining(site, mode):
    site.serve(mode)
    site.inject(0, "slow-stop=500")
    job = site.job(PAUSING).wait_for("ready")
    site.ask("cancel", "1")
    assert site.device_state() == "draining"
    site.job(["true"], "--devices=0", "--wait").end(255)
    assert not site.running_channels()
    job.end()


@both_modes
def test_the_device_vanishes(site, mode):
    site.serve(mode)
    job = site.job("open=0 launch=50 sync say=ready wait-stdin").wait_for("ready")
    wait_for_first_fifty(job)
    site.inject(0, "vanish")
    job.wait_for("vanished")
    check_others_go_on(site)
    job.end(255)
    assert len(job.operators) == 50 and "vanished" in job.problems


@both_modes
def test_a_stopped_application_cannot_hold_msprof(site, mode):
    site.serve(mode, limits={"driver_timeout_seconds": 1})
    job = site.job(PAUSING).wait_for("ready")
    wait_for_first_fifty(job)
    os.kill(job.application_pid, signal.SIGSTOP)
    site.ask("cancel", "1")
    job.wait_for("runs on")
    assert len(job.operators) == 50
    assert site.device_state() == ("free" if mode == "daemon" else "draining")
    os.kill(job.application_pid, signal.SIGCONT)
    assert "unharmed" in job.end()
    wait_until(lambda: site.device_state() == "free")
