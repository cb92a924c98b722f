"""What msprof report and --formats=html put into a page."""
import csv
import json
import os
import re
import select
import shutil
import signal
import subprocess
from collections import Counter

import pytest

import board_dump
import corpus
import full_capture
import simulator_logs
from product import BUILD, MSPROF, TIMEOUT, msprof, only, timeline
from raw_capture import BEGIN
from report_page import HOSTILE, Page, report, write_visualize
from results import TEXT, error_line, export, summaries
from scenario import Scenario, write_ranks
from service import wait_until
from task_model import nanoseconds

# Parts share a page's budget, so these leave little for the one that has something to show.
CROWD = 299
CROWDED_BARS = 2000
KERNELS_SHOWN = 100


def totals(rows, key, count, time):
    sums = Counter()
    for row in rows:
        sums[key(row), "count"] += count(row)
        sums[key(row), "time"] += time(row)
    return sums


def check_totals(page, number, capture):
    ours = page.operators(number)
    assert totals(ours, lambda row: 0, lambda row: row["count"], lambda row: row["total_ns"]) == \
        totals(summaries(capture, "op_summary"), lambda row: 0, lambda row: 1,
               lambda row: nanoseconds(row["Task Duration(us)"]))
    by_type = totals(ours, lambda row: row["type"], lambda row: row["count"],
                     lambda row: row["total_ns"])
    theirs = totals(summaries(capture, "op_statistic"), lambda row: row["OP Type"].lstrip("'"),
                    lambda row: int(row["Count"]), lambda row: nanoseconds(row["Total Time(us)"]))
    assert {key: by_type[key] for key in theirs} == theirs
    assert sum(row["total_ns"] for row in page[f"{number}-groups"][0]["rows"]) == sum(
        nanoseconds(row["Time(us)"]) for row in summaries(capture, "api_statistic"))


@pytest.mark.parametrize("case", corpus.cases("real/*", "generated/*"))
def test_totals_equal_the_csvs_on_the_corpus(case, tmp_path):
    parent = corpus.unpack(case, tmp_path)
    page = report(parent)
    export(parent, "--formats=csv")
    for number, part in enumerate(page["contents"]["parts"]):
        check_totals(page, number, parent / part["name"])
    assert page.operators() or not list(tmp_path.glob("expected/**/op_summary*"))


def test_the_page_has_the_timelines_events_and_needs_no_export(tmp_path):
    path = full_capture.everything().write(tmp_path)
    before = set(path.rglob("*"))
    page = report(path)
    assert set(path.rglob("*")) - before == {page.path} == {path / "report.html"}
    export(path)
    check_totals(page, 0, path)
    events = timeline(path)
    assert Counter((bar.name, bar.start, bar.length, json.dumps(bar.args))
                   for bar in page.bars()) == Counter(
        (event["name"], nanoseconds(event["ts"]) - BEGIN, nanoseconds(str(event["dur"])),
         json.dumps(event["args"])) for event in events if event["ph"] == "X")
    assert sum(len(series["samples"]) for series in page["0-trace"]["counters"]) == 2 * sum(
        len(event["args"]) for event in events if event["ph"] == "C") > 0
    launches = {end.name: start for start, end in page.arrows() if end.name in ("add", "mm")}
    assert {name: (bar.name, bar.args["item_id"]) for name, bar in launches.items()} == {
        name: ("Node@launch", name) for name in ("add", "mm")}


def test_a_pipes_mean_is_weighted_by_cycles(tmp_path):
    page = report(Scenario().kernel(time=100, vector=0.8).kernel(time=300, vector=0.4)
                  .write(tmp_path))
    names = [metric["name"] for metric in page["0-operators"][0]["metrics"]]
    means = dict(zip(names, only(page.operators())["means"][::2]))
    assert means["aiv_vec_ratio"] == pytest.approx(0.5, abs=1e-4)
    assert means["aiv_mte2_ratio"] == pytest.approx(0.7, abs=1e-4)


@pytest.mark.parametrize("case", corpus.cases("real/*spmm-l2-512*"))
def test_pipes_are_shown_though_the_block_count_is_unknown(case, tmp_path):
    page = report(corpus.unpack(case, tmp_path))
    names = [metric["name"] for metric in page["0-operators"][0]["metrics"]]
    mean = dict(zip(names, only(page.operators())["means"][::2]))["aic_scalar_ratio"]
    rows = list(csv.DictReader(only(list(tmp_path.glob("expected/op_summary*"))).open()))
    assert {row["Block Num"] for row in rows} == {"0"}
    assert mean == pytest.approx(
        sum(float(row["aic_scalar_ratio"]) * int(row["aic_total_cycles"]) for row in rows) /
        sum(int(row["aic_total_cycles"]) for row in rows), abs=1e-3)


def test_names_stay_out_of_the_markup_and_the_policy_is_strict(tmp_path):
    page = report(Scenario().kernel(name=HOSTILE).write(tmp_path / "<b>"))
    assert only(page.operators())["name"] == HOSTILE
    assert "onerror=alert" not in page.text and "<b>" not in page.text
    policy = re.search(r'Content-Security-Policy" content="(.*?)"', page.text)[1]
    assert policy.startswith("default-src 'none'; script-src 'sha256-") and "unsafe" not in policy


def test_formats_html_replaces_its_earlier_page(tmp_path):
    path = Scenario().kernel().write(tmp_path)
    for zone in "UTC+1", "UTC+2":
        page = Page(export(path, "--formats=html", env={"TZ": zone}))
    assert list((path / TEXT).iterdir()) == [page.path]
    assert page.text == report(path).text


def test_a_time_range_gets_a_page_of_its_own(tmp_path):
    path = full_capture.kernels_only().write(tmp_path)
    page = report(path, "--time-range=10ms:15ms")
    assert page.path.name == "report_window_0.01s_0.015s.html"
    assert [row["name"] for row in page.operators()] == ["mm"]
    assert page["0-summary"]["window"] == [10**7, 15 * 10**6]


def test_merging_keeps_the_totals_and_the_long_events(tmp_path):
    scenario = Scenario(counters=False)
    for number in range(700):
        scenario.kernel(time=5000 if number == 350 else 2, name=f"op{number}")
    path = scenario.write(tmp_path)
    whole = report(path)
    for number in range(CROWD):
        (tmp_path / f"PROF_empty{number}").mkdir()
    page = report(tmp_path, status=255)
    assert "merges detail" in page.console and "merges detail" not in whole.console
    assert len(page["contents"]["failures"]) == CROWD
    assert len(page.bars()) <= CROWDED_BARS < len(whole.bars())
    merged, exact = (totals(one.bars(), lambda bar: bar.track, lambda bar: bar.count,
                            lambda bar: bar.busy) for one in (page, whole))
    assert merged == exact
    assert all(bar.length <= page["0-trace"]["grain"] for bar in page.bars() if bar.count > 1)
    assert only(bar for bar in page.bars() if bar.name == "op350") in whole.bars()
    assert page["0-operators"][0]["folded"] and len(page.operators()) < 200
    export(path, "--formats=csv")
    check_totals(page, 0, path)


def test_a_parent_of_ranks_names_the_slow_one(tmp_path):
    page = report(write_ranks(tmp_path, lambda rank, step: 900 if rank == 2 else 300))
    assert page["ranks"]["slow_rank"]["capture"] == page["contents"]["parts"][2]["path"]


def test_an_incomplete_capture_is_marked(tmp_path):
    path = Scenario().kernel().write(tmp_path)
    (path / "collection.json").write_text(json.dumps({"finished": False, "simulated": True}))
    page = report(path, "--strict", f"--output={tmp_path}/new/page.html", status=65)
    part = only(page["contents"]["parts"])
    assert part["incomplete"] and part["simulated"] and page.path == tmp_path / "new/page.html"
    assert "did not finish" in only(page["0-summary"]["problems"])


@pytest.mark.parametrize("words, reason", [
    ([], "takes one directory"),
    (["absent"], "cannot read absent"),
    (["empty"], "Name a PROF or OPPROF directory"),
    (["prof", "--time-range=2:1"], "is empty"),
    (["prof", "--time-range=900:"], "lasts only"),
    (["prof", "--output=file/page.html"], "Cannot write the report"),
    (["op", "--time-range=0:1"], "has none"),
])
def test_refusals_leave_no_page(tmp_path, words, reason):
    Scenario().kernel().write(tmp_path / "prof")
    board_dump.write_dump(tmp_path / "op", board_dump.mix_cores())
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").touch()
    assert reason in error_line(msprof("report", *words, status=255, cwd=tmp_path))
    assert not list(tmp_path.rglob("*.html")) and not list(tmp_path.rglob(".msprof*"))


def check_metrics(page, results):
    groups = page["0-board-metrics"]["groups"]
    assert groups
    for group in groups:
        rows = results.rows(group["name"])
        for column in group["columns"]:
            assert column["values"] == [
                None if row[column["name"]] == "NA" else
                pytest.approx(float(row[column["name"]]), abs=1e-6, rel=1e-6) for row in rows]


@pytest.mark.parametrize("case", corpus.cases("op/*blk*", "op/*gemv*"))
def test_a_real_dump_gives_the_figures_of_its_csvs(case, tmp_path):
    raw = corpus.unpack(case, tmp_path)
    check_metrics(report(raw), board_dump.exporter(tmp_path)(raw))


def test_a_dump_alone_gives_what_its_results_give(tmp_path):
    dump = board_dump.write_mc2(tmp_path / "raw")
    page = report(dump)
    assert [path.name for path in dump.iterdir() if path.name[0] == "."] == []
    results = board_dump.exporter(tmp_path)(dump.parent)
    check_metrics(page, results)
    saved = report(results.path)
    for name in "basic", "memory", "memory-tables", "roofline", "occupancy", "trace":
        assert page[f"0-board-{name}"] == saved[f"0-board-{name}"]
    assert {"WAIT", "TaskExecute"} <= {bar.name for bar in page.bars("0-board")}


def test_a_damaged_results_file_gives_way_to_the_dump(tmp_path):
    board_dump.write_dump(tmp_path, board_dump.mix_cores())
    sound = report(tmp_path)
    (tmp_path / "visualize_data.bin").write_bytes(b"\xff" * 40)
    assert report(tmp_path)["0-board-memory"] == sound["0-board-memory"]
    shutil.rmtree(tmp_path / "dump")
    assert "visualize_data.bin" in error_line(msprof("report", tmp_path, status=255))


def test_simulator_logs_give_a_pipeline_with_arrows_from_set_to_wait(tmp_path):
    logs = simulator_logs.write_core(tmp_path / "dump", simulator_logs.tile(0) +
                                     simulator_logs.tile(1))
    page = report(tmp_path, "--strict")
    assert len(page.bars("0-simulator")) == 14
    assert [(start.name, start.track, end.name, end.track) for start, end in
            page.arrows("0-simulator")] == [("SET_FLAG", "MTE2", "WAIT_FLAG", "VECTOR")] * 2
    assert only(page["0-simulator-cores"]["cores"])["executed"] == 14
    assert len(report(tmp_path, "--time-range=265ns:").bars("0-simulator")) == 7
    logs[1].write_text(logs[1].read_text()[:-30])
    summary = report(tmp_path, "--strict", status=65)["0-summary"]
    assert summary["problems"] and not set(summary["problems"]) & set(summary["notes"])


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_report_leaves_no_hidden_results(tmp_path, stop):
    simulator_logs.write_core(tmp_path / "dump", simulator_logs.tile(0))
    os.mkfifo(tmp_path / "dump/pc_start_addr.txt")
    # The parser takes this digit, and waits for more.
    with open(tmp_path / "dump/pc_start_addr.txt", "r+b", buffering=0) as address:
        address.write(b"0")
        process = subprocess.Popen([MSPROF, "report", tmp_path], stdout=subprocess.PIPE)
        wait_until(lambda: not select.select([address], [], [], 0)[0])
        assert list(tmp_path.glob(".msprof*"))
        process.send_signal(stop)
        process.communicate(timeout=TIMEOUT)
    assert [path.name for path in tmp_path.iterdir()] == ["dump"]


@pytest.mark.parametrize("folder", [".", "simulator"])
def test_a_simulators_file_alone_is_still_marked_simulated(tmp_path, folder):
    write_visualize(tmp_path / folder, [(2, [{"name": "VADD", "ph": "X", "ts": 1, "dur": 1}])])
    page = report(tmp_path, "--strict")
    assert only(page["contents"]["parts"])["simulated"]
    assert only(page.bars("0-simulator")).name == "VADD"


def test_a_software_devices_file_alone_is_still_marked_simulated(tmp_path):
    msprof("op", "--sim", f"--output={tmp_path}", "--aic-metrics=BasicInfo", BUILD / "examples/add")
    shutil.rmtree(only(tmp_path.glob("OPPROF_*/dump")))
    part = only(report(tmp_path)["contents"]["parts"])
    assert (part["kind"], part["simulated"]) == ("board", True)


def test_a_dump_that_cannot_be_read_is_named_beside_its_simulation(tmp_path):
    write_visualize(tmp_path / "simulator", [(2, [{"name": "VADD", "ph": "X", "ts": 1, "dur": 1}])])
    (tmp_path / "dump").mkdir()
    (tmp_path / "dump/duration.bin").touch()
    assert "op_basic_info" in only(report(tmp_path, "--strict", status=65)["0-summary"]["problems"])


def test_begins_and_ends_may_nest(tmp_path):
    write_visualize(tmp_path, [(2, [{"name": name, "ph": phase, "ts": time} for time, (name, phase)
                                    in enumerate(zip("abba", "BBEE"))])])
    assert [(bar.name, bar.length) for bar in report(tmp_path).bars("0-simulator")] == [
        ("a", 3 * 10**6), ("b", 10**6)]


def test_a_cut_trace_shows_what_comes_before_the_cut(tmp_path):
    events = [{"name": f"op{n}", "ph": "X", "pid": 1, "tid": "a", "ts": n, "dur": 1}
              for n in range(3)]
    write_visualize(tmp_path, [(2, json.dumps({"traceEvents": events}, indent=1)[:-20])])
    page = report(tmp_path)
    assert [bar.name for bar in page.bars("0-simulator")] == ["op0", "op1"]
    assert "cut or damaged" in only(page["0-summary"]["problems"])


def test_thinned_counters_keep_their_peaks(tmp_path):
    events = [{"name": "rate", "ph": "C", "pid": 1, "ts": n,
               "args": {"MB/s": {1234: 99, 2345: -7}.get(n, n % 5)}} for n in range(8000)]
    for number in range(KERNELS_SHOWN):
        write_visualize(tmp_path / str(number), [(2, events) if number == 0 else (5, {})])
    trace = report(tmp_path)["0-simulator-trace"]
    values = only(trace["counters"])["samples"][1::2]
    assert trace["thinned"] and len(values) <= 6000
    assert (min(values), max(values)) == (-7, 99)


def test_captures_and_kernels_share_a_page(tmp_path):
    Scenario().kernel().write(tmp_path / "prof")
    board_dump.write_dump(tmp_path / "op", board_dump.mix_cores())
    page = report(tmp_path, "--time-range=0:")
    assert [part["kind"] for part in page["contents"]["parts"]] == ["capture", "board"]
    assert page.operators() and page["1-board-memory"] and "ranks" not in page.packed


def test_of_many_launches_each_kernels_first_are_shown_and_the_rest_listed(tmp_path):
    for kernel, launches in ("add", KERNELS_SHOWN + 1), ("sub", 2):
        for launch in range(launches):
            write_visualize(tmp_path / kernel / str(launch), [(5, {"duration": launch})])
    simulator_logs.write_core(tmp_path / "add/101/dump", simulator_logs.tile(0))
    board_dump.write_mc2(tmp_path / "add/102")
    page = report(tmp_path)
    listed = {number: part for number, part in enumerate(page["contents"]["parts"])
              if part["only_listed"]}
    assert [part["name"] for part in listed.values()] == [f"add/{n}" for n in range(98, 103)]
    assert all(part["duration_ns"] > 0 for part in listed.values())
    assert [name for name in page.packed if name.split("-")[0] in map(str, listed)] == [
        f"{number}-summary" for number in listed]
    assert "only the duration of 5 " in page.console
