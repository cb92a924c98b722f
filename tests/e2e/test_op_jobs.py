"""`msprof op` as a job of profd, and what a signal or a fault leaves of its results."""
import fcntl
import os
import signal
import sys
import termios
import time

import pytest

from product import TIMEOUT
from service import BOB, both_modes, needs_root, wait_until
from tuning import QUICK, column, finished, op, passes, rows


def hear_interrupts():
    """The tests may have been started in a shell's background, where SIGINT is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@both_modes
def test_a_job_holds_its_device_and_directory(site, mode):
    site.serve(mode)
    first = op(site, "accumulate say=ready wait-stdin", *QUICK).wait_for("ready")
    assert site.device_state() == "held" and "op_script.py" in site.status()["jobs"][0]["command"]

    late = finished(site, "accumulate z", *QUICK, status=75)
    assert "z is [1.0]" in late.console and not list(late.output.iterdir())
    assert "z is" not in finished(site, "accumulate z", "--devices=0", status=75).console
    assert "directory" in finished(site, "device=1", output=first.output, status=75).console
    site.job("open=0 launch=1 sync", "--devices=0").end(75)

    queued = op(site, "accumulate", "--devices=0", "--wait", *QUICK).wait_for("Waiting")
    first.end()
    queued.end()
    assert first.places == queued.places == ["."] and site.device_state() == "free"


@needs_root
def test_a_user_needs_the_right_to_the_device(site):
    site.serve(profile=[{"users": [0]}])
    job = finished(site, [site.tree / "examples/add"], uid=BOB, status=77)
    assert "Measuring" not in job.console


def test_cancel_ends_the_measuring_and_not_the_application(site):
    site.serve()
    job = op(site, "accumulate say=ready wait-stdin accumulate z", "--launch-count=2", *QUICK)
    job.wait_for("ready")
    site.ask("cancel", site.status()["jobs"][0]["id"])
    job.wait_for("cancel")
    assert "z is [2.0]" in job.end(None) and job.places == ["."]


def test_the_application_and_the_results_outlive_profd(site):
    daemon = site.serve()
    job = op(site, "accumulate say=ready wait-stdin accumulate z", "--launch-count=2", *QUICK)
    job.wait_for("ready")
    daemon.kill_group()
    job.wait_for("profd went away")
    assert "z is [2.0]" in job.end(255) and job.places == ["."]


def test_a_device_drains_until_the_pass_of_a_killed_job_has_stopped(site):
    site.serve()
    site.inject(0, "hang=prof_stop")
    job = op(site, "accumulate z", "--warm-up=0")
    wait_until(site.running_channels)
    job.signal(signal.SIGKILL)
    wait_until(lambda: site.device_state() == "draining")
    site.inject(0, "clear")
    wait_until(lambda: "z is [1.0]" in job.console and site.device_state() == "free")


def test_a_signal_during_replay_writes_the_passes_so_far_and_keeps_the_result(site):
    site.serve()
    site.inject(0, "hang=prof_stop")
    job = op(site, "ignore-sigint accumulate z", "--aic-metrics=Memory,PipeUtilization",
             preexec_fn=hear_interrupts)
    wait_until(site.running_channels)
    job.signal(signal.SIGINT)
    job.wait_for("Stopping")
    site.inject(0, "clear")
    assert "z is [1.0]" in job.end() and passes(job.root) == 1
    assert rows(job.root, "PipeUtilization")[0]["aiv_vec_ratio"] == "NA"


def test_a_hung_driver_call_is_reported_and_the_job_goes_on_when_it_returns(site):
    site.serve()
    site.inject(0, "hang=prof_stop")
    job = op(site, "accumulate z", *QUICK)
    job.wait_for("accumulate on device 0 has been in one step for 10 s")
    site.inject(0, "clear")
    assert "z is [1.0]" in job.end()


def test_one_interrupt_writes_what_there_is(site):
    job = op(site, site.workload("open=0 launch=1 say=ready wait-stdin"), "--launch-count=2",
             *QUICK)
    job.wait_for("ready")
    job.signal(signal.SIGTERM)
    job.popen.wait(TIMEOUT)
    job.end(128 + signal.SIGTERM)
    assert column(job.root, "OpBasicInfo", "Block Dim") == [8]


def test_ctrl_c_on_a_terminal_writes_what_there_is(site):
    keyboard, terminal = os.openpty()

    def take_terminal():
        hear_interrupts()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)

    with open(keyboard, "wb", buffering=0) as keys, open(terminal):
        job = op(site, "accumulate say=ready wait-stdin", "--launch-count=2", *QUICK,
                 preexec_fn=take_terminal).wait_for("ready")
        keys.write(b"\x03")
        job.popen.wait(TIMEOUT)
    assert job.end(128 + signal.SIGINT).count("KeyboardInterrupt") == 1
    assert column(job.root, "OpBasicInfo", "Block Dim") == [8]


def test_a_second_interrupt_leaves_at_once(site):
    job = op(site, "ignore-sigint accumulate say=ready wait-stdin", *QUICK,
             preexec_fn=hear_interrupts).wait_for("ready")
    pid = job.application_pid
    job.signal(signal.SIGINT)
    job.wait_for("Stopping")
    time.sleep(0.6)  # or it would count as an echo of the first
    job.signal(signal.SIGINT)
    job.popen.wait(TIMEOUT)
    assert "--export" in job.end(128 + signal.SIGINT) and not list(job.root.rglob("*.csv"))
    wait_until(lambda: not os.path.exists(f"/proc/{pid}/fd/0"))
    site.start([site.tree / "bin/msprof", "op", f"--export={job.root}", "--output=again"]).end()
    assert len(list(site.path.glob("again/OPPROF_*/OpBasicInfo.csv"))) == 1


@pytest.mark.parametrize("step, status", [("exit=3", 3), ("crash", 128 + signal.SIGKILL)])
def test_the_applications_status_is_kept_and_so_are_the_results(site, step, status):
    assert rows(finished(site, f"accumulate {step}", *QUICK, status=status).root, "OpBasicInfo")


@pytest.mark.parametrize("fault, cause", [
    ("fail=prof_drv_start:7", "Cannot start channel"), ("fail=prof_stop:7", "Cannot stop channel"),
    ("mute=53", "fewer kernels")])
def test_a_driver_fault_is_named_and_the_kernel_still_runs_once(site, fault, cause):
    site.serve()
    site.inject(0, fault)
    job = finished(site, "accumulate z", "--aic-metrics=MemoryUB", status=255)
    assert cause in job.console and "z is [1.0]" in job.console and not list(job.output.iterdir())


@pytest.mark.parametrize("obstacle, status", [("fail=prof_drv_start:7", 255), ("held", 75)])
def test_a_rank_that_cannot_be_measured_does_not_leave_the_other_waiting(site, obstacle, status):
    site.serve()
    if obstacle == "held":
        site.job("say=ready wait-stdin", "--devices=1").wait_for("ready")
    else:
        site.inject(1, obstacle)
    job = finished(site, [site.tree / "examples/matmul_all_reduce"], "--aic-metrics=Memory",
                   status=status)
    assert "2 ranks match" in job.console


def test_all_ranks_are_leased_before_one_can_launch(site):
    site.serve()
    site.job("say=ready wait-stdin", "--devices=1").wait_for("ready")
    program = ("import ctypes as c; c.CDLL('libhccl.so', c.RTLD_GLOBAL); cann = c.CDLL(None);"
               "assert not cann.aclInit(None);"
               "assert not cann.HcclCommInitAll(2, (c.c_int * 2)(0, 1), (c.c_void_p * 2)())")
    job = finished(site, [sys.executable, "-c", program], status=None)
    assert "Device 1 is held" in job.console, job.console


def test_a_kernel_that_fails_does_so_for_the_application_too(site):
    job = finished(site, "accumulate:9000 z", *QUICK, status=1)
    assert "failed with 507015" in job.console and "Cannot run the kernel" in job.console


def test_another_processs_kernels_are_not_taken_for_ours(site):
    site.serve()
    machine = {"MSPROF_SIM_MACHINE": f"{site.socket}.sim"}
    site.start(site.workload("open=0 say=ready " + "launch=20 sleep=1 " * 20000),
               env=machine).wait_for("ready")
    job = finished(site, "accumulate:2", "--aic-metrics=Memory")
    assert column(job.root, "Memory", "UB_to_GM_datas(KB)") == [8, 8]
