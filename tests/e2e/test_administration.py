"""profd.json, privilege, and the commands status, jobs, cancel and doctor."""
import json
import os
import shutil
import signal
import sqlite3
import subprocess

import pytest

import wire
from product import PROFD, ROOT
from service import ALICE, BOB, CAROL, SHORT, both_modes, needs_root, proc_status, wait_until

PAUSING = "open=0 launch=5 sync say=ready wait-stdin launch=5 sync finalize say=unharmed"
TEAM = 61100


def check_config(path):
    return subprocess.run([PROFD, "--check-config", f"--config={path}"], capture_output=True,
                          text=True)


def test_the_shipped_settings_read_the_same_however_they_are_saved(tmp_path):
    text = (ROOT / "etc/profd.json").read_text()
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("  ", "\t")):
        (tmp_path / "c.json").write_bytes(saved.encode())
        assert check_config(tmp_path / "c.json").returncode == 0


@pytest.mark.parametrize("text, line, cause", [
    ('{\n"limits": {\n"jobs_per_user": 0}}', 3, "from 1 to"),
    ('{\n\n"task_chanels": "daemon"}', 3, 'no setting "task_chanels"'),
    ('{"profile": [\n{"users": ["no-such-user"]}]}', 2, 'no user "no-such-user"'),
    ('{"profile": [{"users": ["*"],\n"devices": [64]}]}', 2, "physical ids"),
    ('{"user": "a",\n"user": "b"}', 2, "given twice"),
    ('{\n"profile": [,]\n}', 2, "JSON"),
])
def test_a_bad_file_is_refused_with_line_and_cause(tmp_path, text, line, cause):
    (tmp_path / "c.json").write_text(text)
    done = check_config(tmp_path / "c.json")
    assert done.returncode == 255 and f"line {line}" in done.stderr and cause in done.stderr


def test_a_check_calls_no_file_valid_that_it_has_not_read():
    plain, private = (subprocess.run([PROFD, "--check-config", *words], capture_output=True)
                      for words in ([], ["--private"]))
    assert (private.returncode, private.stdout) == (plain.returncode, plain.stdout)


@needs_root
def test_rules_name_users_groups_and_devices(site):
    site.serve(profile=[{"users": [ALICE], "devices": [0]}, {"groups": [TEAM], "devices": [1]}])
    site.job(SHORT, uid=ALICE).end()
    site.job("open=1 launch=1 sync", uid=BOB, groups=[TEAM]).end()

    assert "may not profile device 1" in site.job(SHORT, "--devices=1", uid=ALICE).end(77)
    late = site.job(SHORT + " say=unharmed", uid=BOB, groups=[TEAM]).end(77)
    assert "may not profile device 0" in late and "unharmed" in late
    refused = site.job(SHORT, uid=CAROL).end(77)
    assert "private" not in refused and "administrator" in refused


@needs_root
def test_a_lease_needs_the_right_to_write_and_a_token_its_user(site):
    site.serve()
    _, token = wire.job_with_token(site, uid=ALICE)
    roots = os.open("/", os.O_RDONLY)
    thief, squatter = (wire.peer_of_user(site.socket, BOB) for _ in range(2))

    thief.send(wire.JOIN, {1: token})
    assert "token" in thief.expulsion()
    squatter.send(wire.START_JOB, {1: {}}, [roots])
    assert "may not write" in squatter.refusal()
    squatter.close()
    os.close(roots)


@needs_root
def test_a_reload_spares_running_jobs_and_a_bad_file_changes_nothing(site):
    daemon = site.serve()
    job = site.job("say=ready wait-stdin " + SHORT, "--strict", uid=ALICE).wait_for("ready")
    site.configure(profile=[{"users": [BOB]}], longest_job_seconds=1000)
    daemon.signal(signal.SIGHUP)
    daemon.wait_for("Reloaded")
    job.end()
    site.job(SHORT, uid=ALICE).end(77)

    (site.path / "profd.json").write_text('{\n"profile": 5}')
    daemon.signal(signal.SIGHUP)
    assert "line 2" in daemon.wait_for("old settings stay").console
    site.job(SHORT, uid=ALICE).end(77)
    site.job(SHORT, uid=BOB).end()


@needs_root
def test_root_is_given_up(site):
    status = proc_status(site.serve(user="daemon", driver_group="disk").pid)
    assert status["Uid"].split() == status["Gid"].split() == ["1"] * 4
    assert status["Groups"] == "6" and status["NoNewPrivs"] == "1"
    cap_perfmon = 1 << 38
    assert int(status["CapPrm"], 16) & ~cap_perfmon == 0


@needs_root
def test_commands_and_paths_are_for_their_owner_and_administrators(site):
    site.serve(administer=[{"users": [CAROL]}])
    job = site.job(PAUSING, uid=ALICE).wait_for("ready")

    for uid, disclosed in ((ALICE, True), (BOB, False), (CAROL, True)):
        for text in (site.ask("status", uid=uid), site.ask("jobs", uid=uid),
                     site.ask("status", "--json", uid=uid), site.ask("jobs", "--json", uid=uid)):
            assert str(ALICE) in text
            assert ("wait-stdin" in text) == (str(job.output) in text) == disclosed
    assert "Only they or an administrator" in site.ask("cancel", "1", uid=BOB, status=77)
    site.ask("cancel", "1", uid=CAROL)
    assert "an administrator" in job.wait_for("runs on").problems


@both_modes
def test_a_cancelled_job_still_exports(site, mode):
    site.serve(mode)
    job = site.job(PAUSING).wait_for("ready")
    waiter = site.job(SHORT, "--devices=0", "--wait").wait_for("place 1")
    site.ask("cancel", "2")
    assert "cancelled" in waiter.end(255)
    assert json.loads(site.ask("cancel", "1", "--json")) == {"cancelled": 1}

    job.wait_for("runs on")
    assert len(job.operators) == 5 and "cancelled by its owner" in job.problems
    assert "unharmed" in job.end()
    assert "not running" in site.ask("cancel", "1", status=255)
    assert "one job id" in site.ask("cancel", "one", status=255)


def test_status_shows_holders_and_counts(site):
    site.serve()
    assert "No jobs" in site.ask("status")
    job = site.job(PAUSING).wait_for("ready")
    status = site.status()
    assert [(device["state"], device.get("job"), device["simulated"])
            for device in status["devices"]] == [("held", 1, True), ("free", None, True)]
    assert status["jobs"][0]["pid"] == job.pid
    job.end()

    counters = site.status()["counters"]
    past, = site.history()
    assert counters["jobs_started"] == counters["jobs_ended"] == 1
    assert counters["dropped_records"] == counters["dropped_bytes"] == 0
    assert counters["bytes"] == past["bytes"] > 10 * 256
    assert (past["state"], past["status"], past["devices"]) == ("finished", 0, [0])


def test_the_journal_is_bounded_versioned_and_outlives_the_daemon(site):
    daemon = site.serve(limits={"journal_jobs": 3})
    for _ in range(5):
        site.job(["true"]).end(255)
    daemon.signal(signal.SIGTERM)
    daemon.end()
    daemon = site.serve(limits={"journal_jobs": 3})
    site.job(["false"]).end(1)
    assert [(job["id"], job["status"]) for job in site.history()] == [(6, 1), (5, 0), (4, 0)]
    assert len(site.history("--limit=1")) == 1
    daemon.signal(signal.SIGTERM)
    daemon.end()

    journal = next(site.path.glob("run/profd.sock.state/*.db"))
    database = sqlite3.connect(journal)
    assert database.execute("PRAGMA user_version").fetchone() == (1,)
    database.execute("PRAGMA user_version = 99")
    database.close()
    newer = site.start([site.tree / "bin/profd", "--sim=1", f"--socket={site.socket}"])
    assert "99" in newer.end(255)


def test_users_names_stay_text(site):
    daemon = site.serve()
    forged = "x\n[ERROR] forged\x1b[2J\u202e'); DROP TABLE jobs;--"
    job = site.job(["sh", "-c", "echo ready; read -r _", forged, os.fsdecode(b"\xff")],
                   output=site.path / forged).wait_for("ready")

    for text in (site.ask("status"), site.ask("jobs"), daemon.console,
                 site.status()["jobs"][0]["command"], site.history()[0]["output"]):
        assert "\x1b" not in text and "\u202e" not in text and "\n[ERROR]" not in text
    assert "DROP TABLE jobs;--" in site.history()[0]["command"]
    job.type().end(255)
    wait_until(lambda: site.history()[0]["state"] == "finished")


def test_doctor_gives_a_cure_for_each_finding(site):
    def checks(status, **env):
        found = json.loads(site.ask("doctor", "--json", status=status, env=env))["checks"]
        assert all(("cure" in check) == (check["result"] != "ok") for check in found)
        return {check["name"]: check for check in found}

    daemon = site.serve()
    good = checks(0, PATH=f"{site.tree}/bin", LD_LIBRARY_PATH=f"{site.tree}/lib/msprof/sim/lib64")
    assert {name for name, check in good.items() if check["result"] == "ok"} \
        >= {"installation", "socket", "permissions", "driver", "CANN", "PATH"}
    assert "perf" in good

    shutil.copy("/bin/true", site.path / "msprof")
    daemon.kill_group()
    bad = checks(255, PATH=f"{site.path}:{site.tree}/bin", LD_LIBRARY_PATH="")
    assert (bad["socket"]["result"], bad["CANN"]["result"]) == ("failed", "warning")
    assert f"{site.path}/msprof" in bad["PATH"]["detail"]
