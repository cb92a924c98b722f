"""msprof stats, and the rules for the terminal that advise and diff share with it."""
import json
import os
import pty
import re
import signal
import subprocess
import unicodedata
from collections import defaultdict

import pytest

import corpus
import full_capture
import raw_capture as raw
from product import BUILD, MSPROF, TIMEOUT, msprof, only, timeline
from results import contents, error_line, export, summaries
from scenario import Scenario, ask, ns, write_ranks
from task_model import Workload, nanoseconds

US = 1000


def groups(path, *options):
    return {(group["name"], group["detail"]): group
            for group in ask("stats", path, *options)["groups"]}


def figures(path, *options, fields=("count", "total_ns")):
    return {key: tuple(group[field] for field in fields)
            for key, group in groups(path, *options).items()}


def added(rows, key, time, count=None):
    sums = defaultdict(lambda: (0, 0))
    for row in rows:
        runs, total = sums[key(row)]
        sums[key(row)] = runs + (int(row[count]) if count else 1), total + nanoseconds(row[time])
    return dict(sums)


def check_against_the_csvs(parent):
    """Returns the number of operators."""
    by = {key: figures(parent, f"--by={key}") for key in ("type", "name", "shape", "stream", "api")}
    ranks = ask("stats", parent)["ranks"]
    export(parent, "--formats=csv,timeline", "--csv-names=verbatim")
    operators = list(summaries(parent, "op_summary"))
    whole = added(operators, lambda row: 0, "Task Duration(us)").get(0, (0, 0))
    for key in "type", "name", "shape", "stream":
        assert tuple(sum(sums[i] for sums in by[key].values()) for i in (0, 1)) == whole
    types = added(summaries(parent, "op_statistic"), lambda row: (row["OP Type"], row["Core Type"]),
                  "Total Time(us)", "Count")
    collectives = added(summaries(parent, "communication_statistic"),
                        lambda row: (row["OP Type"], "COMMUNICATION"), "Total Time(us)", "Count")
    assert {**types, **collectives}.items() <= by["type"].items()
    kernels = [row for row in operators if row["Task Type"] != "COMMUNICATION"]
    assert added(kernels, lambda row: (row["Stream ID"], row["Device_id"]),
                 "Task Duration(us)").items() <= by["stream"].items()
    assert added([row for row in kernels if row["Task Type"] != "N/A"],
                 lambda row: (row["Op Name"], row["Task Type"]),
                 "Task Duration(us)").items() <= by["name"].items()
    assert by["api"] == added(summaries(parent, "api_statistic"),
                              lambda row: (row["API Name"], row["Level"]), "Time(us)", "Count")
    check_split(parent, ranks)
    return whole[0]


def check_split(parent, ranks):
    drawn = defaultdict(int)
    for path in parent.glob("**/mindstudio_profiler_output/msprof_[0-9]*.json"):
        events = timeline(path.parents[1])
        layers = {event["pid"] for event in events if event["name"] == "process_name"
                  and event["args"]["name"] == "Overlap Analysis"}
        for event in events:
            if event["pid"] in layers and event["ph"] == "X":
                drawn[event["name"]] += round(event["dur"] * US)
    names = {"Computing": "computing_ns", "Communication": "communication_ns", "Free": "idle_ns",
             "Communication(Not Overlapped)": "exposed_ns"}
    assert {name: sum(rank[key] for rank in ranks) for name, key in names.items()} == {
        name: drawn[name] for name in names}


@pytest.mark.parametrize("chip", [raw.CHIP_910B, raw.CHIP_310P, raw.CHIP_950])
def test_totals_equal_the_csvs_on_generated_captures(chip, tmp_path):
    workload = Workload(chip, chip, devices=(0, 2))
    workload.capture.write(tmp_path / "tasks")
    full_capture.everything().write(tmp_path / "everything")
    assert check_against_the_csvs(tmp_path) == len(workload.operators) + 5


@pytest.mark.parametrize("case", corpus.cases("real/*", "generated/*"))
def test_totals_equal_the_csvs_on_the_corpus(case, tmp_path):
    parent = corpus.unpack(case, tmp_path)
    ask("advise", parent)
    operators = check_against_the_csvs(parent)
    assert operators > 0 or not list(tmp_path.glob("expected/**/op_summary*"))


@pytest.fixture
def path(tmp_path):
    scenario = Scenario()
    for time in 10, 20, 90:
        scenario.kernel("MatMul", time, name="layer/mm", shape=[2 if time > 10 else 1, 4])
    return scenario.kernel("Add", 30, stream=2).write(tmp_path)


def test_a_group_has_its_spread_and_share(path):
    assert ask("stats", path)["groups"][0] == {
        "name": "MatMul", "detail": "AI_VECTOR_CORE", "count": 3, "total_ns": 120 * US,
        "mean_ns": 40 * US, "min_ns": 10 * US, "median_ns": 20 * US, "max_ns": 90 * US,
        "percent": 80}


def test_shapes_divide_a_type(path):
    assert figures(path, "--by=shape") == {
        ("MatMul", "2,4"): (2, 110 * US), ("Add", "8,1024"): (1, 30 * US),
        ("MatMul", "1,4"): (1, 10 * US)}


@pytest.mark.parametrize("pattern, names", [
    ("matm", ["MatMul"]), ("layer/", ["MatMul"]), ("A*d", ["Add"]), ("a*", ["Add"]), ("?", [])])
def test_a_filter_goes_by_name_or_type_and_keeps_the_shares(path, pattern, names):
    shares = {"MatMul": 80, "Add": 20}
    assert figures(path, f"--name={pattern}", fields=["percent"]) == {
        (name, "AI_VECTOR_CORE"): (shares[name],) for name in names}


def test_a_time_range_chooses_what_the_export_does(path):
    assert figures(path, "--time-range=1060us:") == {("MatMul", "AI_VECTOR_CORE"): (1, 90 * US)}


def test_top_limits_the_rows_and_tells_of_the_rest(path):
    assert "And 1 more, with 30.0 us" in msprof("stats", path, "--top=1")
    stats = ask("stats", path, "--top=1")
    assert (len(stats["groups"]), stats["group_count"]) == (1, 2)


def test_a_range_holds_what_it_launched_or_on_a_stream_what_ran(tmp_path):
    scenario = Scenario()
    for number, (name, kernels) in enumerate([("forward", 2), ("backward", 3), ("forward", 1)]):
        start = scenario.now
        scenario.repeat(Scenario.kernel, kernels)
        full_capture.add_mark(scenario.capture, ns(start), ns(scenario.now), name, 2, number + 1)
    full_capture.add_mark(scenario.capture, ns(10), ns(20), "queued", 2, 9)
    full_capture.add_mark(scenario.capture, ns(30), ns(30), "instant", 0, 10)
    for time in 1100, 1500:
        scenario.capture.step_point(0, ns(time), raw.NONE, 9, 11, stream=1)
    assert figures(scenario.write(tmp_path), "--by=marker",
                   fields=("count", "total_ns", "operators", "operator_ns")) == {
        ("forward", "net"): (2, 12 * US, 3, 300 * US),
        ("backward", "net"): (1, 12 * US, 3, 300 * US),
        ("queued", "net"): (1, 10 * US, 4, 400 * US)}


def test_steps_come_in_order_with_their_idle_time(tmp_path):
    path = full_capture.everything().write(tmp_path)
    fields = "total_ns", "idle_ns", "operators"
    assert list(figures(path, "--by=step", fields=fields).items()) == [
        ((number, "device 0"), (5000 * US, 3000 * US, 1)) for number in "12"]
    chosen = figures(path, "--by=step", "--name=mm", fields=["operators"])
    assert list(chosen.values()) == [(0,), (1,)]


@pytest.mark.parametrize("option, words", [
    ("--by=marker", "--msproftx=on"), ("--by=step", "holds no step"),
    ("--name=none", "No name matches"), ("--time-range=5ms:", "lies in --time-range")])
def test_an_empty_table_says_why(path, option, words):
    assert words in msprof("stats", path, option)


def test_a_parent_of_ranks_names_the_slow_one(tmp_path):
    write_ranks(tmp_path, lambda rank, step: 1500 if rank == 3 else 1000)
    stats = ask("stats", tmp_path)
    assert [rank["computing_ns"] for rank in stats["ranks"]] == [6000 * US] * 3 + [9000 * US]
    assert stats["slow_rank"]["device"] == 3
    assert "The slow one is device 3: it comes last to 5 of 5" in msprof("stats", tmp_path)


def test_runs_one_after_the_other_are_not_ranks(tmp_path, monkeypatch):
    write_ranks(tmp_path / "first", lambda rank, step: 1500 if rank == 3 else 1000)
    monkeypatch.setattr(raw, "BEGIN", raw.BEGIN + 60 * 10**9)
    write_ranks(tmp_path / "second", lambda rank, step: 1500 if rank == 0 else 1000)
    assert ask("stats", tmp_path)["slow_rank"] is None
    assert "several runs" in msprof("stats", tmp_path)
    assert "its own --output" in only(gap["needs"] for gap in ask("advise", tmp_path)["unchecked"]
                                      if gap["rule"] == "slow-rank")


@pytest.mark.parametrize("second, slow", [("Add", True), ("Mul", False)])
def test_without_collectives_only_equal_work_is_compared(second, slow, tmp_path):
    Scenario().repeat(Scenario.kernel).write(tmp_path / "0")
    Scenario().repeat(lambda s: s.kernel(second, 150)).write(tmp_path / "1")
    assert (ask("stats", tmp_path)["slow_rank"] is not None) == slow


def test_an_incomplete_capture_gets_its_verdict(path):
    only(path.glob("host/end_info")).unlink()
    assert "Verdict: incomplete" in msprof("stats", path)
    for command in ["stats", path], ["advise", path], ["diff", path, path]:
        assert "end_info" in msprof(*command, "--strict", status=65)


def test_an_unreadable_capture_is_named_and_the_rest_is_shown(path):
    (path.parent / "PROF_broken").mkdir()
    text = msprof("stats", path.parent, status=255)
    assert "MatMul" in text and "Left out" in text and "PROF_broken" in text.replace("\n    ", "")


@pytest.mark.parametrize("words, cause", [
    (["stats"], "Usage: msprof stats DIR"), (["advise", ".", "."], "Usage: msprof advise DIR"),
    (["stats", "/nonexistent"], "cannot read /nonexistent"), (["stats", "."], "Failed to find"),
    (["stats", ".", "--by=colour"], "'type', 'name'"), (["advise", ".", "--top=3"], "forbidden")])
def test_bad_requests_are_refused(words, cause, tmp_path):
    assert cause in error_line(msprof(*words, status=255, cwd=tmp_path))


def test_errors_are_json_too(tmp_path):
    assert "Failed to find" in ask("stats", tmp_path, status=255)["error"]


def test_output_that_cannot_be_written_is_a_failure(path, site):
    site.serve()
    asking = [[command, f"--socket={site.socket}"] for command in ("status", "jobs", "doctor")]
    for words in [*every_command(path), *asking, ["--query=on", f"--output={path}"], ["--version"],
                  ["--help"]]:
        with open("/dev/full", "w") as full:
            done = subprocess.run([MSPROF, *words], stdout=full, stderr=subprocess.PIPE,
                                  timeout=TIMEOUT)
        assert done.returncode == 255 and b"Cannot write to standard output" in done.stderr, words
    assert b"No space left" in done.stderr


def test_a_reader_that_has_left_ends_the_command_quietly(site):
    site.serve()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([MSPROF, "status", f"--socket={site.socket}"], stdout=writer,
                          stderr=subprocess.PIPE, timeout=TIMEOUT)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_a_run_that_calls_json_useless_fails_in_text(tmp_path):
    console = msprof("--json", "--sim", f"--output={tmp_path}", "./absent", status=255)
    assert "--json is useless" in console and "absent" in error_line(console)


def every_command(path):
    return [["stats", path], ["stats", path, "--by=name"], ["stats", path, "--by=shape"],
            ["advise", path], ["diff", path, path, "--by=name"]]


def test_nothing_is_written_into_a_capture(path):
    def state():
        return contents(path), [entry.stat().st_mtime_ns for entry in (path, *path.rglob("*"))]

    before = state()
    for command in every_command(path):
        msprof(*command)
    assert state() == before


def test_names_stay_text_and_lines_fit(tmp_path):
    names = ["\x1b[2J\x07<script>", "%s%n\u202e", "矩阵乘法" * 60, "long" * 2000, "bad\udcff"]
    scenario = Scenario()
    for name in names:
        scenario.kernel(name, 1000, "AI_CPU", name=name, shape=[10**9] * 8)
    path = scenario.write(tmp_path)
    for command in every_command(path):
        text = msprof(*command)
        assert "\\x1b[2J\\x07" in text and not set(text) & set("\x1b\x07\u202e\ufffd")
        assert max(sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in line)
                   for line in text.splitlines()) <= 100
    assert {name for name, _ in groups(path)} == {*names[:-1], "bad\ufffd"}


def test_a_long_name_keeps_both_its_ends(tmp_path):
    path = Scenario().kernel(name="first" + "_" * 5000 + "last").write(tmp_path)
    assert re.search(r"^first_+\.\.\._+last ", msprof("stats", path, "--by=name"), re.M)


def on_a_terminal(command, **env):
    reader, writer = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    with open(reader, "rb", buffering=0) as screen, open(writer, "wb") as terminal:
        subprocess.run([MSPROF, *command], stdout=terminal, env=environment, timeout=TIMEOUT,
                       check=True)
        terminal.write(b"\0")
        terminal.flush()
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(4096)
        return shown[:-1].decode()


def test_colour_is_for_terminals_that_want_it(path):
    assert "\x1b[32mVerdict" in on_a_terminal(["stats", path])
    assert "\x1b" not in on_a_terminal(["stats", path], NO_COLOR="1")
    assert "\x1b" not in on_a_terminal(["stats", path], TERM="dumb")
    assert json.loads(on_a_terminal(["advise", path, "--json"]))["complete"]


def test_a_run_shows_its_stats_before_the_closing_lines(tmp_path):
    lines = msprof("--sim", f"--output={tmp_path}", BUILD / "examples/add",
                   "--launches=3").splitlines()
    assert only(line for line in lines if line.startswith("AddCustom")).split()[2] == "3"
    assert "Verdict: complete. Device times are simulated, not measured." in lines
    assert lines[-2] == "[INFO] Profiling finished." and "Data is saved in" in lines[-1]
    assert msprof("stats", tmp_path) in "\n".join(lines) and ask("stats", tmp_path)["simulated"]


def test_a_run_of_several_processes_shows_them_together(tmp_path):
    console = msprof("--sim", f"--output={tmp_path}", "sh", "-c", '"$0" && "$0"',
                     BUILD / "examples/add")
    assert "2 captures" in console and msprof("stats", tmp_path) in console


@pytest.mark.parametrize("mode, warned", [("task-based", True), ("sample-based", False)])
def test_system_sampling_says_that_it_has_no_tasks_to_count_by(mode, warned):
    console = msprof("--sys-devices=0", "--ai-core=on", f"--aic-mode={mode}", status=255)
    assert "--sys-period is necessary" in error_line(console)
    assert ("--aic-mode=task-based is useless" in console) == warned


def test_a_program_may_have_the_name_of_a_command(tmp_path):
    program = tmp_path / "diff"
    program.write_text(f'#!/bin/sh\necho "got $*"\nexec {BUILD}/examples/add\n')
    program.chmod(0o755)
    assert "got a b" in msprof("--sim", f"--output={tmp_path}/out", "--", "diff", "a", "b",
                               env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
