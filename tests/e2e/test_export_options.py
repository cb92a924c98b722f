"""The offline commands: their console lines, their options and their answers to bad input."""
import csv
import fcntl
import json
import os
import pty
import re
import shutil
import subprocess

import pytest

import full_capture
from product import MSPROF, TIMEOUT, msprof, only, summary, timeline
from results import TEXT, contents, counter, error_line, export, layers, rows, table
from service import BOB, as_user


@pytest.fixture
def path(tmp_path):
    return full_capture.everything().write(tmp_path / "性能 data")


def suffixes(path):
    return {"".join(file.suffixes) for file in [*path.glob("*.db"), *path.glob(f"{TEXT}/*")]}


def operators(path):
    return [row["Op Name"].split("__")[0] for row in summary(path, "op_summary")]


def test_console_lines(path):
    assert export(path, "--python-path=/no/python").splitlines() == [
        "[INFO] Start profiling....", f"[INFO] Start export data in {path.name}.",
        f"[INFO] Export all data in {path.name} done.", "[INFO] Profiling finished.",
        f"[INFO] Process profiling data complete. Data is saved in {path}"]


@pytest.mark.parametrize("command, written", [("query", set()), ("parse", {"verdict.json"})])
def test_query_and_parse_list_directories_and_iterations(path, command, written):
    before = contents(path)
    console = msprof(f"--{command}=on", f"--output={path}")
    assert [[cell.strip() for cell in line.split("\t")[:-1]]
            for line in console.splitlines() if "\t" in line] == [
        ["Job Info", "Device ID", "Dir Name", "Collection Time", "Model ID", "Iteration Number",
         "Top Time Iteration", "Rank ID"],
        ["NA", "", "host", "", "N/A", "N/A", "N/A", "-1"],
        ["NA", "0", "device_0", "", "4294967295", "2", "1,2", "-1"]]
    assert contents(path).keys() - before.keys() == written


@pytest.mark.parametrize("option, expected", [
    ("--type=text", {".csv", ".json", ".db"}), ("--type=db", {".db"}), ("--formats=csv", {".csv"}),
    ("--formats=timeline,perfetto", {".json", ".json.gz"}),
    ("--summary-format=json", {".json", ".db"})])
def test_options_choose_the_outputs(path, option, expected):
    export(path, option)
    assert suffixes(path) == expected


def test_a_json_summary_and_the_timeline_of_its_layer_both_survive(path):
    export(path, "--summary-format=json")
    table_of_marks = json.loads(only(path.glob(f"{TEXT}/msprof_tx_summary_*.json")).read_text())
    assert table_of_marks[0]["message"] == "forward"
    assert "ph" in json.loads(only(path.glob(f"{TEXT}/msprof_tx_2*.json")).read_text())[0]


def test_an_export_with_nothing_to_show_says_so(tmp_path):
    path = full_capture.kernels_only().write(tmp_path)
    assert "holds no call, task or sample" in export(path, "--formats=csv", "--time-range=49ms:")
    assert suffixes(path) == set()


def test_a_time_range_cuts_every_output(path):
    export(path, "--time-range=12ms:0.022")
    assert operators(path) == ["mm", "sort"]
    assert [row[10] for row in rows(path, "msprof_tx")][::2] == ["forward", "stamp"]
    assert counter(path, "HCCS", "Tx") == [(20, 300)]
    assert counter(path, "AI Core Freq", "AI Core Freq") == [(12, 1000), (15, 800)]
    assert table(path, "SELECT ms(startTimeNs), ms(endTimeNs) FROM SESSION_TIME_INFO") == [(12, 22)]
    assert table(path, "SELECT text(name) FROM COMPUTE_TASK_INFO") == [("mm",), ("sort",)]


def test_one_step_exports_alone(path):
    export(path, "--model-id=4294967295", "--iteration-id=2")
    assert operators(path) == ["mm"]
    assert counter(path, "DDR", "DDR/Write") == [(10, 600)]


def test_reports_choose_the_layers(path, tmp_path):
    reports = tmp_path / "reports.json"
    chosen = {"json_process": {"cann": True, "hbm": True, "llc": False}}
    reports.write_text(json.dumps(chosen, indent=4), encoding="utf-8-sig", newline="\r\n")
    export(path, f"--reports={reports}")
    assert set(layers(timeline(path)).values()) == {"CANN", "HBM"}


def test_clear_removes_only_the_vendors_intermediate_files(path):
    raw_files = contents(path / "host")
    (path / "host" / "sqlite").mkdir()
    (path / "host" / "sqlite" / "api_event.db").touch()
    export(path)
    assert (path / "host" / "sqlite").exists()
    export(path, "--clear=on")
    assert contents(path / "host") == raw_files and not (path / "host" / "sqlite").exists()


@pytest.mark.parametrize("options, first", [([], "'=1+2"), (["--csv-names=verbatim"], "=1+2")])
def test_odd_names_stay_text(tmp_path, options, first):
    capture = full_capture.kernels_only(names=("=1+2", 'a,"b"\\\tc', "卷积\udcff'); DROP TABLE TASK"))
    full_capture.add_mark(capture, 0, 1000, "two\r\nlines", 2, mark_id=1)
    path = capture.write(tmp_path)
    export(path, *options)
    others = ['a,"b"\\\tc', "卷积\ufffd'); DROP TABLE TASK"]
    assert operators(path) == [first, *others]
    assert only(summary(path, "msprof_tx"))["message"] == "two\r\nlines"
    assert {"=1+2", *others, "two\r\nlines"} <= {event["name"] for event in timeline(path)}
    assert table(path, "SELECT text(name) FROM COMPUTE_TASK_INFO") == [
        (n,) for n in ("=1+2", *others)]
    for file in (path / TEXT).glob("*.csv"):
        with open(file, newline="", encoding="utf-8") as lines:
            assert len(set(map(len, csv.reader(lines)))) == 1


@pytest.mark.parametrize("options, cause", [
    ("--formats=pdf", "invalid value: pdf"),
    ("--type=db --formats=csv", "Remove one"),
    ("--formats=db --summary-format=json", "--summary-format applies to the summaries"),
    ("--formats=db --csv-names=verbatim", "--csv-names applies to the summaries"),
    ("--formats=csv --reports=x", "--reports applies to the timeline"),
    ("--reports=/no/reports.json", "/no/reports.json"),
    ("--time-range=1", "Give A:B"),
    ("--time-range=1,5:2", "Give A:B"),
    ("--time-range=2:1", "is empty"),
    ("--time-range=9:", "lasts only 0.05"),
    ("--time-range=0:1 --model-id=1 --iteration-id=1", "Give one of them"),
    ("--model-id=1", "go together"),
    ("--model-id=1 --iteration-id=1", "no model 1"),
    ("--model-id=4294967295 --iteration-id=3", "1 to 2"),
    ("--query=on", "forbidden")])
def test_a_bad_option_gets_one_line_and_changes_nothing(path, options, cause):
    before = contents(path)
    assert cause in error_line(export(path, *options.split(), status=255))
    assert contents(path) == before


@pytest.mark.parametrize("text, cause", [
    ('{"json_process": {"can": true}}', 'unknown layer "can"'), ("{\n,", "line 2"),
    ('{"json_process": {"cann": "true"}}', "not a boolean"), ("[]", "json_process")])
def test_a_bad_reports_file_is_explained(path, tmp_path, text, cause):
    (tmp_path / "reports.json").write_text(text)
    assert cause in error_line(export(path, f"--reports={tmp_path}/reports.json", status=255))


@pytest.mark.parametrize("command", ["export", "parse", "query", "analyze"])
@pytest.mark.parametrize("place, cure", [
    ("missing", "Name a PROF directory"), ("host/info.json", "Name a PROF directory"),
    ("host/data", "holds host/"), ("device_0", "the PROF directory above it")])
def test_a_place_without_a_capture_gets_one_line(path, command, place, cure):
    console = msprof(f"--{command}=on", f"--output={path / place}", status=255)
    assert cure in only(console.splitlines())


def test_every_rank_of_a_cluster_exports_and_a_bad_one_spoils_no_other(tmp_path):
    ranks = [full_capture.kernels_only().write(tmp_path / f"rank{n}_ascend_pt") for n in range(5)]
    for directory in "host", "device_0":
        shutil.rmtree(ranks[2] / directory)
    console = export(tmp_path, status=255)
    assert re.findall(r"\[ERROR\] (\S+)", console) == [str(ranks.pop(2)), "1"]
    assert all(operators(rank) == ["add", "mm", "sort"] for rank in ranks)


def test_a_slow_export_shows_progress_on_a_terminal_only(tmp_path):
    ranks = [full_capture.kernels_only().write(tmp_path / str(n)) for n in range(2)]
    screen, terminal = pty.openpty()
    held = os.open(ranks[0], os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    with subprocess.Popen([MSPROF, "--export=on", f"--output={tmp_path}"], stdout=subprocess.PIPE,
                          stderr=terminal) as process:
        os.close(terminal)
        drawn = os.read(screen, 4096)
        os.close(held)
        console = process.communicate(timeout=TIMEOUT)[0]
    os.close(screen)
    assert re.search(rb"Captures \[[# ]+\] [01]/2", drawn)
    assert process.returncode == 0 and b"\r" not in console and b"Waiting for another" in console


@pytest.mark.parametrize("words", ["--export=on --output=cluster", "stats cluster --json",
                                   "diff cluster cluster --json", "report cluster"])
def test_a_host_whose_captures_cannot_be_listed_is_named(site, words):
    top, user = site.path / "cluster", None if os.geteuid() else BOB
    full_capture.everything().write(top / "open")
    (top / "closed").mkdir(0o300)
    for path in (top, *top.rglob("*")) if user else ():
        os.chown(path, user, user)
    done = subprocess.run([site.tree / "bin/msprof", *words.split()], cwd=site.path, text=True,
                          capture_output=True, timeout=TIMEOUT, **as_user(user))
    (top / "closed").rmdir()
    assert done.returncode == 0, done
    assert "cluster/closed: Permission denied. Any capture in it is left out." in \
        (done.stderr if "--json" in words else done.stdout)
    assert "--json" not in words or json.loads(done.stdout)


def test_a_query_that_calls_json_useless_keeps_its_lines_together(path):
    done = subprocess.run([MSPROF, "--query=on", "--json", f"--output={path}"], text=True,
                          capture_output=True, timeout=TIMEOUT, check=True)
    assert "--json is useless" in done.stdout and "Start query" in done.stdout
    assert done.stderr == ""
