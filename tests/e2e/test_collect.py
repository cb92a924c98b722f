"""msprof with an application, as one user on a machine without a system profd."""
import json
import os
import pty
import re
import shlex
import signal
import sqlite3
import struct
import time

import pytest

from product import behind_preload, capture_in, msprof, only, summary, timeline, verdict
from service import ALICE, SHORT, both_modes, children, needs_root, wait_until


def test_quick_start_lines_and_tree(site):
    model = site.tree / "examples/model"
    os.symlink(model, site.path / "model")
    job = site.job([], f"--application={site.path}/model --device=1")
    console = job.end()

    name = job.capture.name
    assert re.fullmatch(r"PROF_000001_\d{17}_\d{8}[A-R]{8}", name)
    expected = ["[INFO] Start profiling....", "private one", "match the host's results",
                f"[INFO] Start export data in {name}.", f"[INFO] Export all data in {name} done.",
                "Job Info", "device_1", "[INFO] Profiling finished.",
                f"Data is saved in {job.capture}"]
    places = [console.index(text) for text in expected]
    assert places == sorted(places)
    assert {row["Task Type"] for row in job.operators} >= {"AI_CORE", "AI_VECTOR_CORE", "AI_CPU"}
    assert len({row["stream_id"] for row in summary(job.capture, "task_time")
                if row["kernel_type"] == "MEMCPY_ASYNC"}) == 2
    for table in ("op_statistic", "api_statistic", "task_time"):
        assert summary(job.capture, table)
    flows = [event["ph"] for event in timeline(job.capture) if event.get("cat") == "HostToDevice"]
    assert flows.count("s") == flows.count("f") >= len(job.operators)
    database = sqlite3.connect(only(job.capture.glob("msprof_*.db")))
    assert database.execute("SELECT count(*) FROM COMPUTE_TASK_INFO").fetchone() \
        == (len(job.operators),)
    assert job.verdict["complete"] and job.verdict["simulated"]


def test_raw_files_keep_the_vendors_framing(site):
    job = site.job("open=0 launch=12000 sync finalize", "--on-full=wait")
    job.end()

    tensors = sorted((job.capture / "host/data").glob("*.additional.tensor_info.slice_?"))
    assert len(tensors) == 2 and tensors[0].stat().st_size >= 2 << 20
    assert sum(path.stat().st_size for path in tensors) == 12000 * 256
    for path in job.capture.glob("*/data/*.slice_?"):
        done = path.with_name(path.name + ".done").read_text()
        assert done.startswith(f"filesize:{path.stat().st_size}\n")
        assert path.stat().st_mode & 0o007 == 0
    assert struct.unpack_from("<H", tensors[1].read_bytes()) == (0x5a5a,)
    info = (job.capture / "device_0/info.json.0").read_text()
    assert len(info.splitlines()) == 1 and json.loads(info)["devices"] == "0"


@both_modes
def test_seventy_thousand_launches_wrap_task_ids_and_lose_none(site, mode):
    site.configure(task_channels=mode)
    job = site.job([site.tree / "examples/add", "--launches=70000"], "--on-full=wait", "--strict",
                   "--formats=csv", env={"PROFD_CONFIG": f"{site.path}/profd.json"})
    job.end()

    rows = job.operators
    assert [row["Op Name"] for row in rows] == ["AddCustom"] * 70000
    assert len({row["Task ID"] for row in rows}) < 70000
    assert job.verdict["task_channels"] == mode


@both_modes
def test_processes_threads_and_devices_of_one_job(site, mode):
    site.serve(mode)
    job = site.job("fork open=1 launch=7 sync finalize join "
                   "open=0 threads=4 launch=50 open=1 threads=1 launch=3 sync use=0 sync finalize",
                   "--strict")
    job.end()

    counts = sorted(sorted((device, sum(row["Device_id"] == device for row in rows))
                           for device in {row["Device_id"] for row in rows})
                    for rows in (summary(path, "op_summary") for path in job.output.glob("PROF_*")))
    assert counts == [[("0", 200), ("1", 3)], [("1", 7)]]


@both_modes
def test_a_device_that_is_opened_again_keeps_both_parts(site, mode):
    site.serve(mode)
    job = site.run("open=0 launch=4 sync close open=0 launch=6 sync finalize")
    assert [row["Op Name"] for row in job.operators] == ["AddCustom"] * 10


def test_threads_beyond_the_ring_budget_share_a_ring(site):
    site.serve(limits={"ring_mib_per_job": 1})
    job = site.run("open=0 threads=6 launch=2000 sync finalize", "--on-full=wait")
    assert len(job.operators) == 12000


def test_levels_and_counters_follow_the_options(site):
    def first_row(*options):
        job = site.run(SHORT, *options)
        return job.operators[0]

    default = first_row("--aic-metrics=PipeUtilization")
    assert default["Input Shapes"] != "N/A" and float(default["aiv_vec_ratio"]) > 0
    assert first_row("--task-time=l0")["Input Shapes"] == "N/A"
    assert "aiv_vec_ratio" not in first_row("--ai-core=off")
    job = site.run(SHORT, "--task-time=off")
    assert summary(job.capture, "api_statistic") and not list(job.capture.rglob("op_summary*"))


def test_wrappers_environment_and_the_applications_status(site):
    script = f'echo "[$A][$B][$LD_PRELOAD]"; {shlex.join(map(str, site.workload(SHORT)))}; exit 3'
    job = site.job(["sh", "-c", script], "--environment=A=x y; B=k=v",
                   env={"A": "old", "LD_PRELOAD": "libm.so.6",
                        **behind_preload()})
    assert "[x y][k=v][libm.so.6:" in job.end(3)
    assert len(job.operators) == 5
    assert job.verdict["application"] == {"status": 3}


def test_output_names_the_rank_host_and_pid(site):
    job = site.job(SHORT, output=site.path / "结 果/%q{RANK_ID}-%h-%p-100%%", env={"RANK_ID": "7"})
    job.end()
    job.output = site.path / f"结 果/7-{os.uname().nodename}-{job.pid}-100%"
    assert json.loads((job.capture / "host/info.json").read_text())["rank_id"] == 7


def test_without_output_results_go_to_the_work_path_or_here(site):
    command = [site.tree / "bin/msprof", "--sim", *site.workload(SHORT)]
    site.start(command, env={"ASCEND_WORK_PATH": str(site.path / "work")}).end()
    assert verdict(only(site.path.glob("work/profiling_data/PROF_*")))["complete"]
    site.start(command).end()
    assert verdict(only(site.path.glob("PROF_*")))["complete"]


@pytest.mark.parametrize("wrapper", ["", "sh"])
def test_an_interrupt_stops_the_application_and_exports(site, wrapper):
    command = site.workload("open=0 launch=9 sync say=ready wait-stdin")
    job = site.job(["sh", "-c", shlex.join(map(str, command)) + "; :"] if wrapper else command)
    job.wait_for("ready").signal(signal.SIGINT)
    job.popen.wait(30)
    job.end(128 + signal.SIGINT)
    assert len(job.operators) == 9


def test_control_c_on_a_terminal(site):
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(site.tree / "bin/msprof",
                 ["msprof", "--sim", f"--output={site.path}",
                  *site.workload("open=0 launch=9 sync say=ready sleep=60000")])
    console = b""
    while b"ready" not in console:
        console += os.read(terminal, 4096)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 130
    os.close(terminal)
    assert len(summary(capture_in(site.path), "op_summary")) == 9


def test_a_second_signal_kills_an_application_that_ignores_the_first(site):
    command = shlex.join(map(str, site.workload("open=0 launch=2 sync say=ready sleep=60000")))
    job = site.job(["sh", "-c", f"trap '' TERM; exec {command}"]).wait_for("ready")
    job.signal(signal.SIGTERM)
    job.wait_for("a second signal")
    time.sleep(0.6)
    job.signal(signal.SIGTERM)
    job.end(128 + signal.SIGKILL)
    assert len(job.operators) == 2


def test_a_signal_that_comes_twice_at_once_lets_the_application_clean_up(site):
    script = ("trap 'kill $PPID; sleep 1; echo saved; exit' TERM; kill $PPID; "
              "while :; do sleep 0.01; done")
    assert "saved" in site.job(["sh", "-c", script]).end(None)


def test_a_process_that_outlives_the_application_is_a_loss(site):
    straggler = shlex.join(map(str, site.workload("open=0 launch=5 sync say=ready sleep=60000")))
    job = site.job(["sh", "-c", f"{straggler} & read -r _"], "--strict").wait_for("ready")
    job.type().end(65)
    assert "still running" in job.problems and len(job.operators) == 5


def test_many_processes_under_a_low_descriptor_limit(site):
    script = ('ulimit -Sn; for device in 0 1 2 3 4 5 6 7; do '
              '"$0" open=$device launch=1 sync sleep=1000 & done; wait')
    job = site.job(["sh", "-c", script, *site.workload("")], "--strict",
                   wrap=["prlimit", "--nofile=40:4096"])
    assert "\n40\n" in job.end()
    assert len(list(job.output.glob("PROF_*"))) == 8


@both_modes
def test_two_processes_on_one_device(site, mode):
    site.serve(mode)
    first, second = (shlex.join(map(str, site.workload(f"open=0 {steps}")))
                     for steps in ("launch=3 sync say=ready sleep=60000", "launch=4 sync close"))
    job = site.job(["sh", "-c", f"{first} & read -r _; {second}; kill $!; wait"]).wait_for("ready")
    console = job.type().end()
    assert "outside profd" not in console
    assert ("of this job has the channels" in console) == (mode == "process")
    tracks = [(capture / "host/data/aging.additional.tensor_info.slice_0").stat().st_size // 256
              for capture in sorted(job.output.glob("PROF_*"))]
    assert tracks == [3, 4]


@pytest.mark.parametrize("words, cause", [
    (["--nonsense=on", "true"], "Unrecognized option --nonsense"),
    (["--task-time=l9", "true"], "invalid value: l9"),
    (["--aic-metrics=Nonsense", "true"], "Nonsense"),
    (["--environment==x", "true"], "has no name"),
    (["no-such-program"], "no-such-program: No such file"),
    (["--application= "], "name is empty"),
    (["/etc/passwd"], "Permission denied"),
    (["--output=/dev/null/x", "true"], "Cannot write results to /dev/null/x"),
    (["--output=%q{NO_SUCH_VARIABLE}", "true"], "NO_SUCH_VARIABLE is not set"),
    (["--sim", "--devices=9", "true"], "no device 9"),
    (["--socket=/no/such.sock", "true"], "No profd listens at /no/such.sock"),
])
def test_bad_input_gets_one_line(tmp_path, words, cause):
    console = msprof(*words, status=255, cwd=tmp_path)
    assert cause in only(line for line in console.splitlines() if not line.startswith("[INFO]"))
    assert not list(tmp_path.iterdir())


@needs_root
def test_an_output_that_the_user_may_not_write(site):
    (site.path / "roots").mkdir()
    assert "Permission denied" in site.job(SHORT, output=site.path / "roots", uid=ALICE).end(255)


def test_no_data_is_not_blamed_on_the_profiler(site):
    assert "the profiler worked" in site.job(["true"]).end(255)
    assert "the profiler worked" in site.job(["false"]).end(1)


def test_private_daemons_share_the_directory_lock_and_leave_nothing(site):
    (site.path / "tmp").mkdir()
    env = {"TMPDIR": str(site.path / "tmp")}
    holder = site.job("open=0 launch=1 sync say=ready wait-stdin", env=env).wait_for("ready")

    assert f"pid {holder.pid}" in site.job(SHORT, output=holder.output, env=env).end(75)
    waiter = site.job(SHORT, "--wait", "--duration=3", output=holder.output, env=env)
    waiter.wait_for("Waiting")
    time.sleep(3)
    holder.end()
    waiter.end()
    assert len(list(holder.output.glob("PROF_*"))) == 2

    killed = site.job("open=0 say=ready wait-stdin", env=env).wait_for("ready")
    assert len(children(killed.pid)) == 2
    killed.signal(signal.SIGKILL)
    wait_until(lambda: not list((site.path / "tmp").iterdir()), "the private daemon to end")
