"""Who wins when several ask for profiling, dump beside it, and jobs that end badly."""
import os
import shutil
import signal
import subprocess

import pytest

from embedded import (ALREADY_RUN, FAILURE, OK, UNSUPPORTED, acl_json, captures, environment,
                      launches, linked, start)
from product import TIMEOUT, msprof, only, sanitizer, verdict
from service import SHORT, both_modes, wait_until

CALLS = "prof-init=api create=2:255:0 start launch=2 sync stop prof-finalize"
PAUSED = "open=0 launch=5 sync say=ready wait-stdin"
DUMP = {"dump_path": "dump", "dump_list": [{"model_name": "net"}]}


def await_export(program):
    """For a program that did not wait for it."""
    wait_until(lambda: "Data is saved" in program.console, "the export")


def test_the_command_line_outranks_all(site):
    steps = f"{acl_json(site, unknown=1)} open=0 {CALLS} finalize init launch=1 sync".split()
    job = site.job([site.tree / "tests/self_profiling", *steps], env=environment())
    console = job.end()

    assert launches(job.output) == [3]
    assert not (site.path / "out").exists() and not (site.path / "api").exists()
    for loser in ('acl.json\'s "profiler" section', "PROFILING_OPTIONS", "the aclprof calls"):
        line = f"Profiling follows msprof's command line and not {loser}."
        assert console.count(f"[WARNING] msprof: {line}") == 1 and line in job.notes
    for step in ("prof-init", "start", "stop", "prof-finalize"):
        assert f"{step} -> {ALREADY_RUN}" in console


def test_acl_json_outranks_the_environment_and_the_calls(site):
    program = linked(site, f"{acl_json(site)} open=0 {CALLS} finalize prof-init=api",
                     environment(output="env"))
    program.end()

    assert launches(program.output) == [2] and len(list(site.path.rglob("PROF_*"))) == 1
    assert program.results("prof-init") == [ALREADY_RUN, OK]
    assert program.results("start") == [ALREADY_RUN]
    assert "not PROFILING_OPTIONS" in program.notes and "not the aclprof calls" in program.notes


def test_acl_json_also_outranks_calls_that_came_first(site):
    program = linked(site, f"prof-init=api create=0x82:255:0 start stamp=early {acl_json(site)} "
                           "open=0 launch=4 sync stop finalize")
    program.end()

    assert launches(program.output) == [4] and len(captures(site.path / "api")) == 1
    assert program.results("stop") == [ALREADY_RUN]
    assert "not the aclprof calls" in only(program.lines("WARNING"))


@pytest.mark.parametrize("env, code", [({"PROFILING_MODE": "dynamic"}, UNSUPPORTED),
                                       ({"PROFILING_MODE": "Dynamic\r"}, UNSUPPORTED),
                                       ({"PROFILER_SAMPLECONFIG": "{}"}, ALREADY_RUN)])
def test_a_process_that_another_msprof_steers_starts_nothing(site, env, code):
    program = linked(site, f"{acl_json(site)} open=0 {CALLS}", env)
    program.end()

    assert program.results("prof-init") == [code] and not list(site.path.rglob("PROF_*"))


@pytest.mark.parametrize("dump, warns", [
    (DUMP, True), ({"dump_debug": "on"}, True), ({"dump_op_switch": "off", "dump_list": []}, False),
    ({"dump_scene": "aic_err_brief_dump"}, False)])
def test_dump_beside_acl_json(site, dump, warns):
    program = linked(site, f"{acl_json(site, dump)} {SHORT}")
    program.end()

    assert ["Dump is on" in line for line in program.lines("WARNING")] == [True] * warns
    assert ("Dump is on" in program.notes) == warns and program.verdict["complete"]


def test_dump_beside_the_command_line_or_the_calls(site):
    config = acl_json(site, DUMP, switch="off")
    job = site.job(f"{config} {SHORT}")
    assert "[WARNING] msprof: Dump is on" in job.end() and "Dump is on" in job.notes
    assert "Profiling follows" not in job.console

    console = linked(site, f"{config} open=0 say=quiet {CALLS}").end()
    assert console.index("quiet") < console.index("Dump is on")
    assert "Dump is on" in str(verdict(only(captures(site.path / "api"))))


def test_dump_that_a_call_switches_on(site):
    acl_json(site, DUMP)
    shutil.copy(site.tree / "tests/libdump_mock.so", site.path)
    (site.path / "probe.so").symlink_to(site.tree / "lib/libmsprof_probe.so")
    program = linked(site, "open=0 dump=acl.json dump-off prof-init=out start say=quiet "
                           "dump=acl.json launch=1 sync",
                     {"LD_PRELOAD": "./probe.so ./libdump_mock.so"})
    console = program.end()

    assert console.count("dump follows acl.json") == 2 and "dump ends" in console
    assert console.index("quiet") < console.index("Dump is on") and "Dump is on" in program.notes


@both_modes
def test_exit_without_finalize_loses_nothing(site, mode):
    site.serve(mode)
    program = linked(site, f"{acl_json(site)} open=0 launch=5 sync exit=3")
    program.end(3)

    assert launches(program.output) == [5] and program.verdict["application"] == {"status": 3}
    assert site.history()[0]["status"] == 3


@both_modes
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_to_the_whole_group_leaves_a_capture(site, mode, number):
    site.serve(mode)
    program = linked(site, f"{acl_json(site)} {PAUSED}",
                     preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    os.killpg(program.wait_for("ready").pid, number)
    program.end(-number)
    await_export(program)

    assert "went away" in program.notes
    if mode == "daemon":
        assert len(program.operators) == 5
    else:
        assert "last records may be missing" in program.problems
    assert site.device_state() == "free"


def test_a_forked_child_neither_ends_the_job_nor_keeps_it(site):
    # The child abandons its parent's buffers on purpose: another thread may have been using them.
    program = linked(site, f"{acl_json(site)} init fork open=1 launch=2 sync join open=0 launch=3 "
                           "sync fork-idle kill", sanitizer("detect_leaks=0"))
    await_export(program)
    program.end(-signal.SIGKILL)

    assert sorted(launches(program.output)) == [2, 3]


@pytest.mark.parametrize("output, device, words", [("out", 1, "%p"), ("other", 0, "job 1")])
def test_a_busy_directory_or_device_leaves_the_program_running(site, output, device, words):
    site.serve()
    first = linked(site, f"{acl_json(site)} {PAUSED}").wait_for("ready")
    second = linked(site, f"open={device} launch=2 sync finalize say=ran",
                    environment(output=output))

    assert "ran" in second.end() and "unprofiled" in second.console
    assert words in only(second.lines("ERROR")) and "--" not in second.console
    first.end()
    assert launches(first.output) == [5] and len(list(site.path.rglob("PROF_*"))) == 1


def test_a_missing_daemon_or_msprof_leaves_the_program_running(site):
    program = linked(site, f"{acl_json(site)} {SHORT} prof-init=out start",
                     {"PROFD_SOCKET": str(site.path / "none.sock")})
    assert "none.sock" in program.end() and program.results("start") == [FAILURE]

    (site.path / "lib").mkdir()
    shutil.copy(site.tree / "lib/libmsprof_probe.so", site.path / "lib")
    program = start(site, site.workload(f"config=acl.json {SHORT}"),
                    {"LD_PRELOAD": "lib/libmsprof_probe.so"})
    program.end()
    assert f"{site.path}/bin/msprof" in only(program.lines("ERROR"))


def test_software_devices_of_another_machine_are_refused(site):
    site.serve()
    program = linked(site, f"{acl_json(site)} {SHORT}", {"MSPROF_SIM_MACHINE": "other.sim"})
    program.end()

    assert f"MSPROF_SIM_MACHINE={site.socket}.sim" in only(program.lines("ERROR"))


@pytest.mark.parametrize("end, code", [("cancel", OK), ("kill", FAILURE)])
def test_a_start_follows_a_job_that_was_ended_from_outside(site, end, code):
    site.serve("process")
    program = linked(site, f"prof-init=out start {PAUSED} stop start launch=2 sync stop")
    program.wait_for("ready")
    if end == "cancel":
        site.ask("cancel", "1")
    else:
        os.kill(only(site.status()["jobs"])["pid"], signal.SIGKILL)
    wait_until(lambda: site.device_state() == "free", "the lease to end")
    program.end()

    assert program.results("stop") == [code, OK]
    first, second = captures(program.output)
    msprof("--export=on", f"--output={first}")
    assert not verdict(first)["complete"] and verdict(second)["complete"]


def test_the_programs_own_files_and_output_stay_its_own(site):
    program = linked(site, f"{acl_json(site)} open=0 launch=5 sync close-descriptors finalize")
    program.end()
    await_export(program)
    assert (site.path / "own-file").read_bytes() == b""

    steps = [site.tree / "tests/self_profiling", acl_json(site, output="quiet"), *SHORT.split()]
    done = subprocess.run(["sh", "-c", 'exec "$@" say=mine <&- 2>&-', "sh", *steps], cwd=site.path,
                          stdout=subprocess.PIPE, timeout=TIMEOUT, check=True)
    assert done.stdout == b"mine\n" and launches(site.path / "quiet") == [5]


def test_a_process_that_stands_by_keeps_the_files_that_took_our_descriptors(site):
    site.serve()
    program = linked(site, "open=0 close-descriptors fork lost-descriptors exit-now join "
                           + "wait-stdin launch=2 sync lost-descriptors " * 2 + "wait-stdin",
                     {"PROFILING_MODE": "dynamic", "MSPROF_SIM_MACHINE": f"{site.socket}.sim"})
    program.wait_for("lost-descriptors")
    for turn in (2, 3):
        job = site.job([], "--dynamic=on", f"--pid={program.pid}", "--strict")
        job.type("start").wait_for("start success")
        program.type().wait_for("lost-descriptors", turn)
        job.type("quit").end()
        assert len(job.operators) == 2
    program.end()
    assert program.results("lost-descriptors") == [0] * 3


def test_a_process_that_closed_its_way_to_msprof_is_not_missed_silently(site):
    os.mkfifo(site.path / "go")
    job = site.job(["sh", "-c", 'exec "$@" <>go', "sh", site.tree / "tests/self_profiling",
                    *"open=0 close-descriptors wait-stdin lost-descriptors".split()],
                   "--dynamic=on").wait_for("close-descriptors")
    job.type("start").wait_for("closed the connection to msprof")
    (site.path / "go").write_text("\n")
    assert "lost-descriptors -> 0" in job.end(255)
