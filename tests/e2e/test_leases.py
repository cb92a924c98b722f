"""One job per device and per directory; queueing; containers."""
import os
import shlex
import signal

from crowd import run_crowd
from product import sanitizer
from service import ALICE, BOB, CAROL, SHORT, both_modes, needs_mounts, needs_root, wait_until


def holding(device):
    return f"open={device} launch=5 sync say=ready wait-stdin launch=5 sync close finalize"


@needs_root
@both_modes
def test_two_users_at_once_and_a_third_is_told_who_holds(site, mode):
    site.serve(mode)
    alice = site.job(holding(0), "--strict", uid=ALICE).wait_for("ready")
    bob = site.job(holding(1), "--strict", "--devices=1", uid=BOB).wait_for("ready")

    named = site.job("say=started", "--devices=0", uid=CAROL).end(75)
    assert f"Device 0 is held by job 1 of user {ALICE} (pid {alice.pid}) since 20" in named
    assert "started" not in named
    late = site.job("open=1 launch=1 sync say=unharmed", uid=CAROL).end(75)
    assert f"job 2 of user {BOB}" in late and "unharmed" in late
    os.symlink(alice.output, site.path / "link")
    linked = site.job(["true"], output=site.path / "link", uid=ALICE).end(75)
    assert "directory is held by job 1" in linked and "%q{VAR}" in linked

    for job, device in ((alice, "0"), (bob, "1")):
        job.end()
        assert [row["Device_id"] for row in job.operators] == [device] * 10
    assert alice.capture.stat().st_uid == ALICE


def test_the_devices_that_cann_would_show_are_leased_before_launch(site):
    site.serve(devices=3)
    for visible, leased in (("1", [1]), ("0,2", [0, 2]), ("0,9,1", [0]), ("0, 1", [0]),
                            ("1,0", []), ("1,1", []), ("0,1,2,0", [0, 1, 2])):
        job = site.job("say=ready wait-stdin", env={"ASCEND_RT_VISIBLE_DEVICES": visible})
        job.wait_for("ready")
        assert site.status()["jobs"][-1]["devices"] == leased, visible
        job.end(255)


def test_the_queue_is_first_come_first_served_and_starves_nobody(site):
    site.serve()
    first = site.job(holding(0), "--devices=0").wait_for("ready")
    both = site.job(holding(1), "--devices=0,1", "--wait").wait_for("place 1")
    later = site.job(holding(1), "--devices=1", "--wait").wait_for("place 2")
    assert "promised to the waiting job 2" in site.job(["true"], "--devices=1").end(75)
    assert [job["state"] for job in site.status()["jobs"]] == ["running", "waiting", "waiting"]

    first.end()
    both.wait_for("ready")
    assert "ready" not in later.wait_for("place 1").console
    both.end()
    later.end()
    assert len(later.operators) == 10


@both_modes
def test_a_crowd_is_served_without_a_double_grant(site, mode):
    site.serve(mode, devices=4)
    run_crowd(site, devices=4, waiting=20)


def test_a_wait_can_time_out_or_be_given_up(site):
    site.serve()
    holder = site.job(holding(0), "--devices=0").wait_for("ready")
    quitter = site.job(SHORT, "--devices=0", "--wait").wait_for("place 1")
    assert "Waited 1 s" in site.job(SHORT, "--devices=0", "--wait=1").end(75)
    patient = site.job(SHORT, "--wait", output=holder.output).wait_for("directory is held")
    site.job(SHORT, "--wait", "--devices=1", output=holder.output).wait_for("directory is")
    site.job("open=1 launch=1 sync", "--devices=1").end()
    quitter.signal(signal.SIGINT)
    quitter.end(128 + signal.SIGINT)
    holder.end()
    patient.end()


@both_modes
def test_the_longest_job_ends_an_idle_application_s_collection(site, mode):
    site.serve(mode, longest_job_seconds=1)
    job = site.job(holding(0) + " say=unharmed", "--strict").wait_for("runs on")

    assert "longest_job_seconds" in job.problems and len(job.operators) == 5
    assert site.device_state() == "free" and not site.running_channels()
    assert "unharmed" in job.end(65)
    assert site.history()[0]["state"] == "expired"


@both_modes
def test_a_channel_held_outside_profd(site, mode):
    site.serve(mode)
    site.start(site.simctl(0, "hold=50")).wait_for("holding")
    console = site.job(SHORT + " say=unharmed").end(75)
    assert "outside profd" in console and "-10" in console and "unharmed" in console
    assert site.running_channels() == ["50"]


@needs_mounts
@both_modes
def test_two_containers_that_both_call_their_card_0(site, mode):
    site.serve(mode)

    def contained(physical, steps):
        inside = site.path / f"inside{len(site.processes)}"
        inside.mkdir()
        script = (f"mount --bind {site.socket.parent} {inside} && "
                  f"mount -t tmpfs none {site.socket.parent} && exec \"$@\"")
        return site.job(steps, f"--socket={inside}/profd.sock", "--devices=0", "--strict",
                        env={"MSPROF_SIM_VISIBLE": str(physical), **sanitizer("detect_leaks=0")},
                        wrap=shlex.split("unshare --pid --mount --fork --kill-child --mount-proc")
                        + ["sh", "-c", script, "sh"])

    jobs = [contained(physical, holding(0)).wait_for("ready") for physical in (1, 0)]
    assert [job["devices"] for job in site.status()["jobs"]] == [[1], [0]]
    assert "Device 1 is held by job 1" in contained(1, SHORT).end(75)
    for job in jobs:
        job.end()
        assert [row["Device_id"] for row in job.operators] == ["0"] * 10
    wait_until(lambda: not site.status()["jobs"])
