"""What MindStudio Insight's importer and Perfetto need of our results, a test for each rule."""
import csv
import gzip
import json
import os
import re
import sqlite3
import stat
from collections import defaultdict
from contextlib import closing
from decimal import Decimal

import pytest

import full_capture
import raw_capture as raw
from full_capture import MS
from product import only, summary, timeline
from results import TEXT, export, layers, table

DATABASE = r"msprof_\d{1,16}\.db"
TIMELINE = r"msprof(_slice)?(_\d+){1,4}\.json"
SUMMARIES = ["op_summary", "memory_record", "operator_memory", "npu_module_mem", "static_op_mem"]


@pytest.fixture(scope="module", params=["real", "simulated"])
def path(request, tmp_path_factory):
    """Exported by another tool, then twice by ours."""
    capture = full_capture.everything()
    full_capture.add_mark(capture, 6 * MS, 14 * MS, 'a "ph" range that crosses', 2, mark_id=8)
    path = capture.write(tmp_path_factory.mktemp("viewers"))
    (path / "collection.json").write_text(
        json.dumps({"finished": True, "simulated": request.param == "simulated"}))
    (path / TEXT).mkdir()
    for name in "msprof_1.db", f"{TEXT}/msprof_1.json", f"{TEXT}/op_summary_20240101000000.csv":
        (path / name).touch()
    for zone in "UTC+1", "UTC+2":
        export(path, "--formats=csv,timeline,db,perfetto", env={"TZ": zone}, umask=0)
    return path


def named(path, pattern):
    return [file for file in path.rglob("*") if re.fullmatch(pattern, file.name)]


def header(path):
    return list(summary(path, "op_summary")[0])


def columns(path, name):
    return {row[1] for row in table(path, f"PRAGMA table_info({name})")}


def test_insight_finds_one_database_at_the_top(path):
    assert only(named(path, DATABASE)).parent == path


def test_insight_finds_one_timeline_and_so_no_cluster(path):
    assert only(named(path, TIMELINE)).parent == path / TEXT


@pytest.mark.parametrize("name", SUMMARIES)
def test_insight_knows_the_name_of_a_summary(path, name):
    assert only(named(path, name + r"(_slice_\d{1,2})?_\d{1,14}\.csv")).parent == path / TEXT


def test_insight_may_write_beside_results_that_no_stranger_may(path):
    for file in [only(named(path, DATABASE)), *(path / TEXT).iterdir()]:
        status = file.stat()
        assert status.st_uid == os.geteuid() and stat.S_IMODE(status.st_mode) == 0o640


def test_insight_may_store_its_tables_in_the_database(tmp_path):
    path = full_capture.everything().write(tmp_path)
    export(path, "--type=db")
    with closing(sqlite3.connect(only(named(path, DATABASE)))) as database:
        database.executescript("CREATE TABLE own AS SELECT * FROM TASK; ALTER TABLE TASK ADD depth;"
                               "UPDATE TASK SET depth = 1; CREATE INDEX calls ON CANN_API (endNs)")
    assert table(path, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("name", ["operator_memory", "op_summary"])
def test_insight_takes_the_device_from_the_first_row(path, name):
    assert next(iter(summary(path, name)[0].items())) == ("Device_id", "0")


def test_insight_reads_every_event(path):
    for event in timeline(path):
        assert event["ph"] in "MXstfC" and isinstance(event["pid"] + event["tid"], int)
        assert event["ph"] == "M" or Decimal(event["ts"]) > 0
        assert event["ph"] != "X" or event["dur"] >= 0
        assert event["ph"] not in "stf" or event["id"]


def test_insight_can_cut_a_timeline_at_its_phase_keys(path):
    assert only(named(path, TIMELINE)).read_text().count('"ph"') == len(timeline(path))


def test_insight_matches_the_names_of_layers(path):
    events = timeline(path)
    assert {"Ascend Hardware", "Overlap Analysis"} <= set(layers(events).values())
    assert "HostToDevice" in {event.get("cat") for event in events}
    assert {"name": "Group world Communication"} in [event.get("args") for event in events]


def test_insight_has_its_operator_columns_in_rows_of_one_width(path):
    assert {"Device_id", "Op Name", "OP Type", "Task Type", "Task Start Time(us)",
            "Task Duration(us)", "Task Wait Time(us)", "Block Num",
            "Input Shapes", "Input Data Types", "Input Formats",
            "Output Shapes", "Output Data Types", "Output Formats"} <= set(header(path))
    with open(only(named(path, r"op_summary_\d+\.csv")), newline="") as lines:
        assert only(set(map(len, csv.reader(lines)))) <= 100


def test_insight_accepts_the_names_of_counter_columns(path):
    names = header(path)
    for name in names[names.index("aicore_time(us)"):]:
        assert re.fullmatch(r"[\w -]+(\((us|%|GB/s|KB)\))?", name, re.ASCII)


def test_insight_has_its_tables(path):
    assert table(path, "SELECT * FROM NPU_INFO") == [(0, "Ascend910B")]
    assert table(path, "SELECT ms(startTimeNs), ms(endTimeNs) FROM SESSION_TIME_INFO") == [(0, 50)]
    assert ("SCHEMA_VERSION", "1.2.0") in table(path, "SELECT * FROM META_DATA")
    assert table(path, "SELECT hostName FROM HOST_INFO") == [("test",)]
    assert table(path, "SELECT text(name), blockNum FROM COMPUTE_TASK_INFO")[0] == ("add", 8)
    assert {"deviceId", "startNs", "endNs", "type"} <= columns(path, "OVERLAP_ANALYSIS")


def read_trace(path):
    data = gzip.decompress(only(path.glob(f"{TEXT}/perfetto_*.json.gz")).read_bytes())
    return json.loads(data, parse_float=Decimal)


@pytest.fixture(scope="module")
def trace(path):
    return read_trace(path)


def spans_of(events, origin=0):
    return sorted((event["name"], Decimal(event["ts"]) + origin, Decimal(str(event["dur"])))
                  for event in events if event["ph"] == "X")


def test_perfetto_has_the_same_spans_at_small_numeric_times(path, trace):
    events = [event for event in trace["traceEvents"] if event["ph"] != "M"]
    origin = int(trace["otherData"]["origin_epoch_ns"])
    assert origin == raw.BEGIN and min(event["ts"] for event in events) == 0
    assert spans_of(events, Decimal(origin) / 1000) == spans_of(timeline(path))


def test_perfetto_spans_nest_and_arrows_end_on_them(trace):
    open_ends, starts = defaultdict(list), set()
    for event in trace["traceEvents"]:
        ends, place = open_ends[event["tid"]], (event["tid"], event.get("ts"))
        if event["ph"] == "X":
            while ends and ends[-1] <= event["ts"]:
                ends.pop()
            assert not ends or event["ts"] + event["dur"] <= ends[-1], event
            ends.append(event["ts"] + event["dur"])
            starts.add(place)
        assert event["ph"] not in "sf" or place in starts, event
    rows = [event["args"]["name"] for event in trace["traceEvents"]
            if event["name"] == "thread_name"]
    assert rows.count("Thread 9") > 1


def test_perfetto_can_read_the_id_of_every_arrow(tmp_path):
    capture = full_capture.graph_capture()
    # In decimal this id has too many digits, like those of calls after the first 2.3 million.
    full_capture.add_mark(capture, MS, MS, "far", 0, mark_id=10**17)
    capture.step_point(0, 2 * MS, raw.NONE, 10**17, 11)
    path = capture.write(tmp_path)
    export(path, "--formats=perfetto")
    arrows = [event for event in read_trace(path)["traceEvents"] if "id" in event]
    assert {arrow["cat"] for arrow in arrows} == {"HostToDevice", "Data_aug Bound", "MsTx"}
    assert all(re.fullmatch("[0-9a-f]{1,16}", arrow["id"]) for arrow in arrows)
